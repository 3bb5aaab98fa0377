// Plain values as bytes, which only the program that wrote them can read.
#pragma once

#include "support/Error.h"
#include <cstring>
#include <map>
#include <optional>

namespace repair {

/// It takes numbers, containers, and any type `T` for which there is a function
/// `archive(Archive &, T &)` that passes each member on. Naming the members in
/// a structured binding makes it an error to forget a new one.
class Archive {
public:
  template <class... Ts> static std::string write(const Ts &...Values) {
    Archive Out;
    // Writing changes nothing, but shares its code with reading.
    Out(const_cast<Ts &>(Values)...);
    return std::move(Out.Written);
  }

  /// Nothing unless the bytes hold exactly one such value.
  template <class T> static std::optional<T> read(StringRef Bytes) {
    Archive Reader;
    Reader.Unread = Bytes;
    T Value{};
    Reader(Value);
    if (Reader.RanOut || !Reader.Unread->empty())
      return std::nullopt;
    return Value;
  }

  template <class... Ts> void operator()(Ts &...Values) {
    (visit(Values), ...);
  }

private:
  void raw(void *Bytes, size_t Size) {
    if (!Unread) {
      Written.append(static_cast<const char *>(Bytes), Size);
    } else if (Size > Unread->size()) {
      RanOut = true;
    } else if (Size > 0) {
      std::memcpy(Bytes, Unread->data(), Size);
      Unread = Unread->drop_front(Size);
    }
  }

  size_t count(size_t Size) {
    raw(&Size, sizeof Size);
    RanOut |= Unread && Size > Unread->size();
    return RanOut ? 0 : Size;
  }

  template <class T>
  static constexpr bool IsBytes =
      std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>;

  /// A damaged byte is no `bool`.
  void visit(bool &Value) {
    uint8_t Byte = Value;
    raw(&Byte, sizeof Byte);
    if (Unread)
      Value = Byte != 0;
  }

  template <class T> void visit(T &Value) {
    if constexpr (IsBytes<T>) {
      raw(&Value, sizeof Value);
    } else if constexpr (requires { Value.resize(0); }) {
      Value.resize(count(Value.size()));
      if constexpr (IsBytes<typename T::value_type>)
        raw(Value.data(), Value.size() * sizeof Value.front());
      else
        for (auto &Element : Value)
          visit(Element);
    } else {
      archive(*this, Value);
    }
  }

  template <class T> void visit(std::optional<T> &Value) {
    bool Present = Value.has_value();
    visit(Present);
    if (Present)
      visit(Value ? *Value : Value.emplace());
  }

  template <class Key, class T> void visit(std::map<Key, T> &Values) {
    const size_t Count = count(Values.size());
    for (auto &[Name, Value] : Values)
      (*this)(const_cast<Key &>(Name), Value);
    for (size_t Index = 0; Unread && Index < Count; ++Index) {
      Key Name{};
      visit(Name);
      visit(Values[Name]);
    }
  }

  std::string Written;
  std::optional<StringRef> Unread;
  bool RanOut = false;
};

} // namespace repair
