// A program that exits with 0 if the barriers take every kind of value, and change none.
#include <benchrun/barriers.hpp>

#include <memory>
#include <string>

using benchrun::Blackhole;
using benchrun::opaque;

template <class T>
bool recurrence_is_unchanged() {
  T guarded = 0.1L;
  volatile T bare = 0.1L;
  for (int i = 0; i < 1000; ++i) {
    guarded = opaque(opaque(guarded) * T(3.9L)) * opaque(1 - guarded);
    Blackhole::consume(guarded);
    const volatile T scaled = bare * T(3.9L);
    bare = scaled * (1 - bare);
  }
  return guarded == bare;
}

struct Fixed {
  const int value = 3;
};

struct Bits {
  unsigned three : 3;
  int negative : 5;
};

enum class Small : char { one = 1 };

int main() {
  char letters[3] = "ab";
  const Fixed fixed;
  Bits bits{5, -2};
  auto owner = std::make_unique<int>(4);
  volatile int shaky = 6;
  std::string text = "text";

  Blackhole::consume(letters);
  Blackhole::consume(fixed);
  Blackhole::consume(Fixed{});
  Blackhole::consume(42);
  Blackhole::consume("literal");
  Blackhole::consume(nullptr);
  Blackhole::consume(bits.three);
  Blackhole::consume(owner);
  Blackhole::consume(std::make_unique<int>(1));
  Blackhole::consume(shaky);
  Blackhole::consume(&Fixed::value);

  const bool same = opaque(letters)[1] == 'b' && opaque(fixed).value == 3 && opaque(Fixed{}).value == 3 &&
                    opaque(true) && opaque("literal")[0] == 'l' && opaque(bits.three) == 5 &&
                    opaque(bits.negative) == -2 && opaque(shaky) == 6 && opaque(Small::one) == Small::one &&
                    &opaque(text) == &text && *opaque(std::move(owner)) == 4;
  return same && recurrence_is_unchanged<float>() && recurrence_is_unchanged<double>() &&
                 recurrence_is_unchanged<long double>()
             ? 0
             : 1;
}
