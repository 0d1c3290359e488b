#pragma once

#include <string>
#include <string_view>

#include "tests/support/objects.h"

// Builders of claims and volumes that suit each other until a test changes one: 1 GiB, of the class "fast".
namespace gpushare::test {

inline constexpr const char* kDriver = "disk.example.com";

// It waits for the first consumer, and kDriver provisions it.
ObjectBuilder storage_class();

ObjectBuilder claim(const std::string& name);
ObjectBuilder bound_claim(const std::string& name, std::string_view volume);

ObjectBuilder volume(const std::string& name);
ObjectBuilder local_volume(const std::string& name, std::string_view node);

}  // namespace gpushare::test
