//= allocate(
// Zeroed memory. Pages that nothing touches cost nothing.
static char* allocate(size_t size, size_t alignment) {
  const size_t extra = alignment + sizeof(char*);
  char* whole = size < SIZE_MAX - extra ? calloc(size + extra, 1) : NULL;
  if (whole == NULL) {
    fprintf(stderr, "Cannot allocate %zu bytes.\n", size);
    exit(CANNOT_RUN);
  }
  char* memory = whole + extra - (uintptr_t)(whole + extra) % alignment;
  memcpy(memory - sizeof whole, &whole, sizeof whole);
  return memory;
}

//= deallocate(
static void deallocate(char* memory) {
  char* whole = NULL;
  memcpy(&whole, memory - sizeof whole, sizeof whole);
  free(whole);
}

//= open_file(
// data.bin ends with DATA_ID, so the files of another export are never taken for these.
static int holds_the_data(const char* path) {
  FILE* file = fopen(path, "rb");
  uint64_t id = 0;
  if (file == NULL) {
    return 0;
  }
  const int was_read = fseek(file, -(long)sizeof id, SEEK_END) == 0 && fread(&id, sizeof id, 1, file) == 1;
  fclose(file);
  return was_read && id == DATA_ID;
}

// Looks beside the program, beside the source as the compiler was given it, and in the working directory.
static FILE* open_file(const char* name) {
  const char* neighbours[] = {program_path, __FILE__, ""};
  for (int i = 0; i < 3; ++i) {
    char path[8192];
    const char* slash = strrchr(neighbours[i], '/');
    const int folder_length = slash == NULL ? 0 : (int)(slash + 1 - neighbours[i]);
    snprintf(path, sizeof path, "%.*sdata.bin", folder_length, neighbours[i]);
    if (holds_the_data(path)) {
      snprintf(path, sizeof path, "%.*s%s", folder_length, neighbours[i], name);
      FILE* file = fopen(path, "rb");
      if (file == NULL) {
        perror(path);
        exit(CANNOT_RUN);
      }
      return file;
    }
  }
  fprintf(stderr, "Cannot find the data.bin that came with main.c. Keep this program beside it, or run from there.\n");
  exit(CANNOT_RUN);
}

static void read_at(FILE* file, uint64_t place, void* into, size_t size) {
  if (fseek(file, (long)place, SEEK_SET) != 0 || fread(into, 1, size, file) != size) {
    fprintf(stderr, "Cannot read %zu bytes of the data.\n", size);
    exit(CANNOT_RUN);
  }
}

//= read_source(
// The text lasts until the next is read.
static const char** read_source(const char* name) {
  static char* text;
  FILE* file = open_file(name);
  const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  if (text != NULL) {
    deallocate(text);
  }
  text = allocate((size_t)size + 1, 1);
  read_at(file, 0, text, (size_t)size);
  fclose(file);
  return (const char**)&text;
}

//= print_log(
static void print_log(cl_program program) {
  cl_device_id devices[64] = {0};
  if (program == NULL || clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL) != CL_SUCCESS) {
    return;
  }
  size_t size = 0;
  clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* text = allocate(size + 1, 1);
  clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, size, text, NULL);
  printf("Build log:\n%s\n", text);
  deallocate(text);
}

//= load(
// Copies recorded bytes from a place in data.bin. More than a piece is stored as a list of its pieces' places.
static void load(char* into, size_t size, uint64_t place) {
  enum { PIECE = 512 * 1024 };
  static FILE* data;
  data = data == NULL ? open_file("data.bin") : data;
  for (size_t done = 0; done < size; done += PIECE) {
    uint64_t place_of_piece = place;
    if (size > PIECE) {
      read_at(data, place + done / PIECE * sizeof place, &place_of_piece, sizeof place);
    }
    read_at(data, place_of_piece, into + done, size - done < PIECE ? size - done : PIECE);
  }
}

//= store_pointer(
static void store_pointer(char* into, const void* pointer) { memcpy(into, &pointer, sizeof pointer); }

//= Pitches
typedef struct {
  size_t row, slice;
} Pitches;

//= Rows
// A rectangle or an image in the host's memory. The recording has its bytes packed, with no gaps between rows.
typedef struct {
  char* start;
  size_t row_size, rows, slices, row_pitch, slice_pitch;
} Rows;

static char* row_at(Rows shape, size_t row) {
  return shape.start + row / shape.rows * shape.slice_pitch + row % shape.rows * shape.row_pitch;
}

//= pack_rows(
static void pack_rows(char* packed, Rows from) {
  for (size_t row = 0; row < from.rows * from.slices; ++row) {
    memcpy(packed + row * from.row_size, row_at(from, row), from.row_size);
  }
}

//= unpack_rows(
static void unpack_rows(Rows to, const char* packed) {
  for (size_t row = 0; row < to.rows * to.slices; ++row) {
    memcpy(row_at(to, row), packed + row * to.row_size, to.row_size);
  }
}
