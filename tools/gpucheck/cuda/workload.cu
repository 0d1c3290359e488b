// Uses a card as its standard input says, and answers each line: with ok, full, a number, or an error.
//
//   KIND MIB      allocates so much, and has a kernel fill it
//   free, reset   gives all back
//   used, total   MiB, by cudaMemGetInfo

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>

#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr size_t kMiB = 1 << 20;

std::vector<std::function<void()>> releases;

// The runtime and the driver have the same codes for success and for a full card.
void must(int code) {
  if (code != 0) throw code;
}

__global__ void fill(char* memory, size_t bytes) {
  for (size_t at = threadIdx.x * 4096UL; at < bytes; at += blockDim.x * 4096UL) memory[at] = 1;
}

void use(void* memory, size_t bytes, std::function<void()> release) {
  releases.push_back(release);
  fill<<<1, 256>>>(static_cast<char*>(memory), bytes);
  must(cudaGetLastError());
}

// `allocate` takes the place for the address.
template <typename Allocate>
void linear(size_t bytes, Allocate allocate) {
  void* memory = nullptr;
  must(allocate(&memory));
  use(memory, bytes, [=] { must(cudaFree(memory)); });
}

void by_driver(decltype(&cuMemAlloc) allocate, size_t bytes) {
  linear(bytes, [&](void** memory) { return allocate(reinterpret_cast<CUdeviceptr*>(memory), bytes); });
}

void plain(size_t bytes) {
  linear(bytes, [&](void** memory) { return cudaMalloc(memory, bytes); });
}

void managed(size_t bytes) {
  linear(bytes, [&](void** memory) { return cudaMallocManaged(memory, bytes); });
}

void pitched(size_t bytes) {
  size_t pitch = 0;
  linear(bytes, [&](void** memory) { return cudaMallocPitch(memory, &pitch, 65'500, bytes / 65'536); });
}

void linked(size_t bytes) { by_driver(cuMemAlloc, bytes); }

void looked_up(size_t bytes) {
  void* const found = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemAlloc_v2");
  by_driver(reinterpret_cast<decltype(&cuMemAlloc)>(found), bytes);
}

void array(size_t bytes) {
  const cudaChannelFormatDesc texel = cudaCreateChannelDesc<float4>();
  cudaArray_t array = nullptr;
  must(cudaMallocArray(&array, &texel, 8192, bytes / 8192 / sizeof(float4)));
  releases.push_back([=] { must(cudaFreeArray(array)); });
}

void async(size_t bytes) {
  void* memory = nullptr;
  must(cudaMallocAsync(&memory, bytes, nullptr));
  use(memory, bytes, [=] { must(cudaFreeAsync(memory, nullptr)); });
}

void from_pool(size_t bytes) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t pool = nullptr;
  must(cudaMemPoolCreate(&pool, &properties));
  releases.push_back([=] { must(cudaMemPoolDestroy(pool)); });
  void* memory = nullptr;
  must(cudaMallocFromPoolAsync(&memory, bytes, pool, nullptr));
  use(memory, bytes, [=] { must(cudaFreeAsync(memory, nullptr)); });
}

// It lets go of the handle at once, and keeps the memory by its mapping.
void mapped(size_t bytes) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr address = 0;
  must(cuMemCreate(&handle, bytes, &properties, 0));
  must(cuMemAddressReserve(&address, bytes, 0, 0, 0));
  must(cuMemMap(address, bytes, 0, handle, 0));
  must(cuMemRelease(handle));
  must(cuMemSetAccess(address, bytes, &access, 1));
  use(reinterpret_cast<void*>(address), bytes, [=] { must(cuMemUnmap(address, bytes)); });
}

void in_graph(size_t bytes) {
  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  must(cudaStreamCreate(&stream));
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  must(cudaMallocAsync(&memory, bytes, stream));
  fill<<<1, 256, 0, stream>>>(static_cast<char*>(memory), bytes);
  must(cudaFreeAsync(memory, stream));
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&runnable, graph, 0));
  must(cudaGraphLaunch(runnable, stream));
}

void free_all(size_t) {
  for (; !releases.empty(); releases.pop_back()) releases.back()();
}

void reset(size_t) {
  releases.clear();
  must(cudaDeviceReset());
}

const std::map<std::string, void (*)(size_t)> kActions = {
    {"plain", plain},     {"pitched", pitched}, {"managed", managed}, {"array", array},
    {"async", async},     {"pool", from_pool},  {"virtual", mapped},  {"linked", linked},
    {"dlsym", looked_up}, {"graph", in_graph},  {"free", free_all},   {"reset", reset}};

std::string answer(const std::string& line) try {
  std::string action;
  size_t mib = 0;
  std::istringstream(line) >> action >> mib;
  size_t free = 0;
  size_t total = 0;
  must(cudaMemGetInfo(&free, &total));
  if (action == "used") return std::to_string((total - free) / kMiB);
  if (action == "total") return std::to_string(total / kMiB);
  kActions.at(action)(mib * kMiB);
  must(cudaDeviceSynchronize());
  return "ok";
} catch (int code) {
  cudaGetLastError();
  return code == cudaErrorMemoryAllocation ? "full" : "CUDA error " + std::to_string(code);
}

}  // namespace

int main() {
  cudaFree(nullptr);  // Starts the runtime. A failure shows in the first answer.
  for (std::string line; std::getline(std::cin, line);) std::cout << answer(line) << std::endl;
}
