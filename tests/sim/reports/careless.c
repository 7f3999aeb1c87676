// A program that makes one mistake, in the way that its first argument names. The tests find its lines by their marks.

#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernel;
static volatile int calls_made;

static inline __attribute__((always_inline)) cl_mem make_buffer(size_t size) {
  return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, NULL);  // [in make_buffer]
}

static __attribute__((noinline)) void launch(size_t items) {
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);  // [in launch]
  clFinish(queue);
}

static __attribute__((noinline)) void use_failed_buffer(void) {
  const char byte = 0;
  cl_mem failed = clCreateBuffer(context, CL_MEM_READ_WRITE, 0, NULL, NULL);
  clEnqueueWriteBuffer(queue, failed, CL_TRUE, 0, 1, &byte, 0, NULL, NULL);
  ++calls_made;
}

static void overrun(void) {
  launch(5);
  ++calls_made;
}

static void* overrun_often(void* unused) {
  for (int time = 0; time < 250; ++time) {
    overrun();
  }
  return unused;
}

static void on_threads(void) {
  pthread_t threads[4];
  for (size_t index = 0; index < 4; ++index) {
    pthread_create(&threads[index], NULL, overrun_often, NULL);
  }
  for (size_t index = 0; index < 4; ++index) {
    pthread_join(threads[index], NULL);
  }
}

static void in_children(void) {
  for (int child = 0; child < 8; ++child) {
    if (fork() == 0) {
      overrun();
      exit(0);
    }
  }
  for (int status = 0; wait(&status) > 0;) {
    printf("%d\n", WEXITSTATUS(status));
  }
}

// The parent plays the debugger.
static void in_traced_child(void) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0) {
      _exit(2);
    }
    overrun();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSTOPPED(status)) {
    puts(WSTOPSIG(status) == SIGTRAP ? "trapped" : "stopped");
    kill(child, SIGKILL);
  } else if (WEXITSTATUS(status) == 2) {
    puts("cannot trace");
  }
}

static void use_buffer_from(const char* path) {
  void* plugin = dlopen(path, RTLD_NOW);
  cl_mem (*make)(cl_context) = (cl_mem(*)(cl_context))dlsym(plugin, "plugin_buffer");
  cl_mem buffer = make(context);
  dlclose(plugin);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
}

int main(int argc, char** argv) {
  const char* way = argv[1];
  const char* sources[] = {strcmp(way, "file") == 0 ? "#line 1 \"my kernels/fill.cl\"\n" : "",
                           "kernel void fill(global int* out) {\n  out[get_global_id(0)] = 1 < 2 & 3; // \"é\"\n}"};
  context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_device_id device = NULL;
  if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL) != CL_SUCCESS) {
    return 1;
  }
  queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 2, sources, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  kernel = clCreateKernel(program, "fill", NULL);
  cl_mem buffer = make_buffer(4 * sizeof(cl_int));  // [calls make_buffer]
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  if (argc > 2) {
    use_buffer_from(argv[2]);
  }

  // The mistake must not be blamed on this launch, whose stack is as deep.
  launch(4);
  if (strcmp(way, "threads") == 0) {
    on_threads();
  } else if (strcmp(way, "children") == 0) {
    in_children();
  } else if (strcmp(way, "traced") == 0) {
    in_traced_child();
  } else if (strcmp(way, "at-exit") == 0) {
    atexit(overrun);
  } else if (strcmp(way, "none") != 0) {
    puts("before");
    for (calls_made = 0; calls_made < 3; ++calls_made) {
      launch(5);  // [calls launch]
    }
    puts("after");
  }

  if (strcmp(way, "two") == 0) {
    use_failed_buffer();
  } else if (strcmp(way, "killed") == 0) {
    raise(SIGKILL);
  } else if (strcmp(way, "quick-exit") == 0) {
    quick_exit(0);
  } else if (strcmp(way, "_exit") == 0) {
    _exit(0);
  }
  return 0;
}
