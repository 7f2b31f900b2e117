#pragma once

#include "binary/code_file.hpp"
#include "binary/code_map.hpp"

namespace benchrun::runner::reach {

using binary::Address;

inline constexpr std::uint32_t no_part = UINT32_MAX;

// A function, a variable, or bytes without a name.
struct Part {
  enum class Kind {
    function,
    variable,
    cases,     // the jump tables of one function
    constant,  // known by its contents alone,
    label,     // and never named from outside itself
    root       // a section that is used without being named, as that of constructors is
  };

  // An address that it holds.
  struct Link {
    Address place = 0;  // 0 if the whole function depends on it
    std::uint32_t target = no_part;
    std::size_t meaning = 0;  // equal for what is the same in two builds, wherever it lies
    bool is_call = false;
    bool is_read = false;  // even if it is code
    // Set where the linker says only that it means something in this section: a compiler may name an array by
    // an address outside it.
    const binary::Section* loose_in = nullptr;
    Address address = 0;
  };

  Kind kind = Kind::constant;
  Address start = 0;
  std::uint64_t size = 0;
  const binary::Section* section = nullptr;
  std::string_view name;
  std::string_view source_file;  // of a static variable, or of a function's compilation; empty if not known
  bool is_static = false;
  const binary::FunctionBody* body = nullptr;  // if it is surely instructions
  std::string key;                             // unique, and the same in another build; empty without a name
  std::vector<Link> links;                     // by place
};

// A program or library cut into parts that can be held against those of another build.
class Parts {
 public:
  // `image` is the file's, but for what may differ without consequence. Throws UnusableFile.
  Parts(const binary::ElfFile& linked, std::string image, CodeFile& debug);

  const std::vector<Part>& all() const { return parts_; }
  // The last that starts at or before it, in that section.
  std::uint32_t index_at(Address address, const binary::Section* section) const;
  std::uint32_t function_at(Address address) const {
    return index_at(address, file.code_section_at(address));
  }
  // With zeros in the place of addresses. Empty for what starts as zeros.
  std::string_view bytes_of(const Part& part) const;
  Address instruction_at(const Part& function, Address place) const;

  const binary::ElfFile& file;

 private:
  void add_functions(CodeFile& debug);
  bool starts_text(Address address) const;
  std::vector<Part> marks_in_data() const;
  void add_data(const binary::Section& section, std::span<const Part> marks);
  Address handlers_of(const binary::UnwindEntry& entry) const;
  void add_links(Part& part);
  Part::Link link_of(const Part& home, const binary::Relocation* relocation,
                     const binary::Operand* operand) const;
  Address address_in(const binary::Relocation& relocation) const;
  void add_unseen_links();
  void resolve_meanings();

  std::string image_;
  const binary::CodeMap code_;
  std::unordered_map<Address, Address> pointers_;  // by place, where the file's own bytes do not give them
  std::vector<Part> parts_;                        // by address
};

}  // namespace benchrun::runner::reach
