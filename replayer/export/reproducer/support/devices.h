//= platform_of(
static cl_platform_id platform_of(cl_device_id device) {
  cl_platform_id platform = NULL;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  return platform;
}

//= find_device(
typedef struct {
  cl_device_id id;
  cl_device_type type;
  char name[256], platform[256], driver[256];
  int is_taken;
} Device;

enum { MOST_DEVICES = 64 };

static cl_uint list_devices(Device* devices) {
  cl_platform_id platforms[MOST_DEVICES] = {0};
  cl_uint total = 0;
  clGetPlatformIDs(MOST_DEVICES, platforms, NULL);
  for (int p = 0; p < MOST_DEVICES && platforms[p] != NULL; ++p) {
    cl_device_id ids[MOST_DEVICES] = {0};
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, NULL);
    for (int d = 0; total < MOST_DEVICES && ids[d] != NULL; ++d) {
      Device* device = &devices[total++];
      device->id = ids[d];
      clGetDeviceInfo(ids[d], CL_DEVICE_TYPE, sizeof device->type, &device->type, NULL);
      clGetDeviceInfo(ids[d], CL_DEVICE_NAME, sizeof device->name - 1, device->name, NULL);
      clGetDeviceInfo(ids[d], CL_DRIVER_VERSION, sizeof device->driver - 1, device->driver, NULL);
      clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof device->platform - 1, device->platform, NULL);
    }
  }
  return total;
}

static int is_wanted(const Device* device, cl_uint number) {
  if (wanted_device == NULL) {
    return 1;
  }
  if (strlen(wanted_device) <= 2 && strspn(wanted_device, "0123456789") == strlen(wanted_device)) {
    return strtoul(wanted_device, NULL, 10) == number;
  }
  return strstr(device->name, wanted_device) != NULL || strstr(device->platform, wanted_device) != NULL;
}

static int has_name(const Device* device, const char* name) {
  return strcmp(device->name, name) == 0 || strcmp(device->platform, name) == 0;
}

// The recorded device if it is here, else a GPU, else any. `platform` is NULL if any will do.
static cl_device_id find_device(const char* recorded_name, cl_platform_id platform) {
  static Device devices[MOST_DEVICES];
  static cl_uint total;
  total = total == 0 ? list_devices(devices) : total;
  Device* best = NULL;
  int best_score = -1;
  for (cl_uint i = 0; i < total; ++i) {
    const int score = 4 * has_name(&devices[i], recorded_name) + 2 * ((devices[i].type & CL_DEVICE_TYPE_GPU) != 0) +
                      !devices[i].is_taken;
    if (score > best_score && is_wanted(&devices[i], i) && (!platform || platform_of(devices[i].id) == platform)) {
      best = &devices[i];
      best_score = score;
    }
  }
  if (best == NULL) {
    fprintf(stderr, total == 0 ? "No OpenCL device was found.\n" : "There is no such device. These are here:\n");
    for (cl_uint i = 0; i < total; ++i) {
      fprintf(stderr, "  %u: %s (%s)\n", i, devices[i].name, devices[i].platform);
    }
    exit(CANNOT_RUN);
  }
  if (!best->is_taken) {
    printf("Device %d: %s (%s, driver %s)%s\n", (int)(best - devices), best->name, best->platform, best->driver,
           has_name(best, recorded_name) ? "" : ", which is not the recorded one");
  }
  best->is_taken = 1;
  return best->id;
}
