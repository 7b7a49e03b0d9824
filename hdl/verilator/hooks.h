// Routes what Verilator's runtime prints, and how it stops, to the shim.
#define VL_TIME_CONTEXT
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#define VL_USER_WARN
#define VL_PRINTF __wrap_printf
extern "C" int __wrap_printf(const char* format, ...);

// One row runs at a time, and thread-local storage is slow in a shared object.
#define thread_local
