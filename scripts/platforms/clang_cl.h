// Comes before each file that clang-cl compiles, so that it can read MinGW's C library in place of Microsoft's.
#pragma clang system_header
#include <_mingw.h>

// Clang's own headers need the attributes that MinGW has just defined away.
#undef __attribute__
// MinGW puts these after a declaration, where a __declspec cannot go.
#undef __MINGW_ATTRIB_NORETURN
#define __MINGW_ATTRIB_NORETURN __attribute__((noreturn))
#undef __MINGW_ATTRIB_DEPRECATED
#define __MINGW_ATTRIB_DEPRECATED
#undef __MINGW_NOTHROW
#define __MINGW_NOTHROW

// Clang's intrin.h declares Microsoft's _setjmp, which has one parameter fewer.
#define _setjmp mingw_setjmp
#include <setjmp.h>
#undef _setjmp
