#pragma once

#include <string_view>

namespace gpushare::fuzz {

// Each takes any bytes, and aborts if the parser breaks a promise on them.
void annotations(std::string_view input);
void framing(std::string_view input);
void kubeconfig(std::string_view input);
void objects(std::string_view input);
void quantities(std::string_view input);

struct Target {
  // Also of its folder of seeds, and of its dictionary.
  std::string_view name;
  void (*run)(std::string_view input);
};

inline constexpr Target kTargets[] = {{"annotations", annotations},
                                      {"framing", framing},
                                      {"kubeconfig", kubeconfig},
                                      {"objects", objects},
                                      {"quantities", quantities}};

}  // namespace gpushare::fuzz
