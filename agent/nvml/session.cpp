#include "agent/nvml/session.h"

#include <array>
#include <thread>

#include "agent/nvml/topology.h"

namespace gpushare::nvml {
namespace {

constexpr std::chrono::minutes kTopologyPeriod{1};

Error cannot_start(const Library& nvml, Code code) {
  if (code == kDriverNotLoaded) return fail("NVIDIA's driver is not loaded on this node");
  if (code == kVersionMismatch) {
    return fail(
        "NVIDIA's driver and its library do not match, as after an upgrade of the driver: reboot the node, "
        "or reload the driver and restart the agent");
  }
  return fail("cannot start NVML: {}", nvml.error_string(code));
}

}  // namespace

Result<std::unique_ptr<Session>> Session::open(const std::string& file) {
  Result<Library> nvml = Library::load(file);
  if (!nvml) return nvml.error();
  if (const Code code = nvml->init(); code != kSuccess) return cannot_start(*nvml, code);

  auto session = std::make_unique<Session>(*std::move(nvml));
  const Code created = session->nvml_.create_event_set(&session->events_);
  if (const Result<> done = session->check(created, "listen for errors"); !done) return done.error();
  return session;
}

Session::~Session() {
  if (events_ != nullptr) nvml_.free_event_set(events_);
  nvml_.shutdown();
}

Survey Session::survey() {
  unsigned count = 0;
  if (const Result<> counted = check(nvml_.count(&count), "count the cards"); !counted) {
    return {.trouble = counted.error().message};
  }
  if (count == 0) return {.trouble = "NVIDIA's driver finds no card on this node"};

  Survey survey;
  if (std::array<char, kTextSize> version{}; nvml_.driver_version(version.data(), kTextSize) == kSuccess) {
    survey.driver_version = version.data();
  }
  for (unsigned index = 0; index < count; ++index) {
    if (Result<agent::Gpu> gpu = read_gpu(index)) {
      survey.gpus.push_back(*std::move(gpu));
    } else if (survey.trouble.empty()) {
      survey.trouble = gpu.error().within(fmt::format("card {}", index)).message;
    }
  }
  add_topology(survey.gpus);
  return survey;
}

Result<std::optional<agent::Xid>> Session::next_xid(std::chrono::milliseconds patience) {
  if (!hears_any_) {
    std::this_thread::sleep_for(patience);
    return std::nullopt;
  }
  Event event{};
  const Code code = nvml_.wait_for_event(events_, &event, static_cast<unsigned>(patience.count()));
  if (code == kTimeout) return std::nullopt;
  if (const Result<> heard = check(code, "wait for errors"); !heard) return heard.error();
  if (event.type != kXidEvent) return std::nullopt;
  const auto source = uuids_.find(event.device);
  return agent::Xid{.uuid = source == uuids_.end() ? "" : source->second, .number = event.data};
}

Result<> Session::check(Code code, std::string_view action) const {
  if (code == kSuccess) return {};
  return fail("NVML cannot {}: {}", action, nvml_.error_string(code));
}

Result<agent::Gpu> Session::read_gpu(unsigned index) {
  Device* device = nullptr;
  std::array<char, kTextSize> uuid{};
  std::array<char, kTextSize> model{};
  Code code = nvml_.device(index, &device);
  if (code == kSuccess) code = nvml_.uuid(device, uuid.data(), kTextSize);
  if (code == kSuccess) code = nvml_.name(device, model.data(), kTextSize);
  if (const Result<> named = check(code, "identify it"); !named) return named.error();
  agent::Gpu gpu{.index = static_cast<int>(index), .uuid = uuid.data(), .model = model.data()};

  unsigned mode = 0;
  unsigned pending_mode = 0;
  gpu.mig = nvml_.mig_mode(device, &mode, &pending_mode) == kSuccess && mode == kMigEnabled;
  // In MIG mode only a privileged program may read the card's memory.
  if (gpu.mig) return gpu;

  if (unsigned minor = 0; nvml_.minor_number(device, &minor) == kSuccess) gpu.minor = static_cast<int>(minor);
  if (const Result<> read = read_memory(device, gpu); !read) return read.error();
  if (const Result<> listening = listen_to(device, gpu.uuid); !listening) return listening.error();
  return gpu;
}

// The total is the first version's, as Aliyun's plugin reads it. Only the second tells what the driver keeps.
Result<> Session::read_memory(Device* device, agent::Gpu& gpu) const {
  Memory memory{};
  if (Result<> read = check(nvml_.memory(device, &memory), "read its memory"); !read) return read;
  gpu.total = whole_mib(memory.total);

  MemoryV2 detail{.version = kMemoryV2};
  if (succeeds(nvml_.memory_v2, device, &detail)) {
    gpu.kept_by_driver = std::max(gpu.total - whole_mib(detail.total - detail.reserved), MiB(0));
  }
  return {};
}

// It takes hundreds of calls and seldom changes, though links can come up after the cards have.
void Session::add_topology(std::vector<agent::Gpu>& gpus) {
  if (gpus != mapped_ || instant_now() >= remap_at_) {
    mapped_ = with_topology_ = gpus;
    read_topology(nvml_, with_topology_);
    remap_at_ = instant_now() + kTopologyPeriod;
  }
  gpus = with_topology_;
}

Result<> Session::listen_to(Device* device, const std::string& uuid) {
  if (uuids_.contains(device)) return {};
  // Some virtual cards raise no events. They are still noticed when they are lost.
  const Code code = nvml_.register_events(device, kXidEvent, events_);
  if (code != kSuccess && code != kNotSupported) return check(code, "listen for its errors");
  uuids_.emplace(device, uuid);
  hears_any_ |= code == kSuccess;
  return {};
}

}  // namespace gpushare::nvml
