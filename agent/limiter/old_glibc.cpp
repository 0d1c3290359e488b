// The limiter is linked against this in the place of libdl and libpthread; it is never loaded.
//
// glibc 2.34 moved these functions into libc. Linked from there, at any version, they would be sought only
// there, and no program of an older image would start. From here they have no version, and any loader finds
// them wherever its glibc keeps them.

extern "C" {
void dlopen() {}
void dlvsym() {}
void pthread_mutex_consistent() {}
void pthread_mutexattr_init() {}
void pthread_mutexattr_setpshared() {}
void pthread_mutexattr_setrobust() {}
void pthread_once() {}
}
