#include "agent/limiter/glibc.h"

#include <link.h>

#include <atomic>
#include <cstdint>

// Allocators and sanitizers call dlsym before their own functions work, so the search calls none.
namespace gpushare::limiter {
namespace {

// The start of a DT_GNU_HASH table. A Bloom filter follows, then the buckets, then a word for each symbol.
struct HashTable {
  std::uint32_t buckets;
  std::uint32_t first_symbol;
  std::uint32_t filter_words;
  std::uint32_t filter_shift;
};

std::uint32_t gnu_hash(const char* name) {
  std::uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + static_cast<unsigned char>(*name);
  return hash;
}

bool is_same(const char* one, const char* other) {
  for (; *one == *other; ++one, ++other) {
    if (*one == '\0') return true;
  }
  return false;
}

template <typename T>
T* at(Elf64_Addr address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// The loader has made the address absolute, unless the dynamic section is read-only.
template <typename T>
const T* table_of(const link_map& library, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    const Elf64_Addr address = entry->d_un.d_ptr;
    if (entry->d_tag == tag) return at<T>(address < library.l_addr ? library.l_addr + address : address);
  }
  return nullptr;
}

void* function_in(const link_map& library, const char* name) {
  const auto* const table = table_of<HashTable>(library, DT_GNU_HASH);
  if (table == nullptr || table->buckets == 0) return nullptr;
  const auto* const filter = reinterpret_cast<const Elf64_Addr*>(table + 1);
  const auto* const buckets = reinterpret_cast<const std::uint32_t*>(filter + table->filter_words);
  const std::uint32_t* const chains = buckets + table->buckets;

  for (std::uint32_t index = buckets[gnu_hash(name) % table->buckets]; index != STN_UNDEF; ++index) {
    const Elf64_Sym& symbol = table_of<Elf64_Sym>(library, DT_SYMTAB)[index];
    if (symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
        is_same(table_of<char>(library, DT_STRTAB) + symbol.st_name, name)) {
      return at<void>(library.l_addr + symbol.st_value);
    }
    const bool ends_chain = (chains[index - table->first_symbol] & 1) != 0;
    if (ends_chain) break;
  }
  return nullptr;
}

void* search_later_libraries(const char* name) {
  bool is_later = false;
  for (const link_map* library = _r_debug.r_map; library != nullptr; library = library->l_next) {
    if (void* const function = is_later ? function_in(*library, name) : nullptr) return function;
    is_later = is_later || library->l_ld == _DYNAMIC;
  }
  return nullptr;
}

}  // namespace

// Without the loader's lock, since sanitizers hook dl_iterate_phdr too. A program that can unload a library
// has had libdl from its start, so the search ends before it comes to one that could go.
Dlsym real_dlsym() {
  static constinit std::atomic<void*> address = nullptr;
  if (address == nullptr) address = search_later_libraries("dlsym");
  return reinterpret_cast<Dlsym>(address.load());
}

// No library is unloaded while a callback of dl_iterate_phdr runs.
void* find_function(const char* name) {
  struct Search {
    const char* name;
    void* found;
  } search{name, nullptr};
  const auto run_once = [](dl_phdr_info* /*library*/, std::size_t /*size*/, void* data) {
    auto* const wanted = static_cast<Search*>(data);
    wanted->found = search_later_libraries(wanted->name);
    return 1;
  };
  dl_iterate_phdr(run_once, &search);
  return search.found;
}

}  // namespace gpushare::limiter
