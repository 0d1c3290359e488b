// The memory of textures and surfaces. A null shape is the driver's to refuse.

#include "agent/limiter/process.h"
#include "agent/limiter/sizes.h"

namespace gpushare::cuda {

using namespace limiter;

Code cuArrayCreate_v2(Array** array, const ArrayShape* shape) {
  const Bytes bytes =
      shape != nullptr ? array_size({shape->width, shape->height, 0, shape->format, shape->channels}, 1) : 0;
  return process().allocate(bytes, array, [&] { return DRIVER(cuArrayCreate_v2)(array, shape); });
}

Code cuArray3DCreate_v2(Array** array, const Array3dShape* shape) {
  return process().allocate(shape != nullptr ? array_size(*shape, 1) : 0, array,
                            [&] { return DRIVER(cuArray3DCreate_v2)(array, shape); });
}

Code cuMipmappedArrayCreate(MipmappedArray** array, const Array3dShape* shape, unsigned levels) {
  return process().allocate(shape != nullptr ? array_size(*shape, levels) : 0, array,
                            [&] { return DRIVER(cuMipmappedArrayCreate)(array, shape, levels); });
}

Code cuArrayDestroy(Array* array) {
  return process().release(key_of(array), [&] { return DRIVER(cuArrayDestroy)(array); });
}

Code cuMipmappedArrayDestroy(MipmappedArray* array) {
  return process().release(key_of(array), [&] { return DRIVER(cuMipmappedArrayDestroy)(array); });
}

}  // namespace gpushare::cuda
