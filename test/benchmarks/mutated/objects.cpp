#include "rows.h"

struct Shape {
  virtual uint64_t area(uint64_t x) const { return x; }
  virtual uint64_t edge(uint64_t x) const { return x + HOLE(code, 1, 2, x); }
};

struct Square : Shape {
  virtual uint64_t HOLE(pointer, area, unused)(uint64_t x) const { return x * x; }
};

extern "C" uint64_t row_virtual_call(uint64_t call) {
  const Square square;
  const Shape* volatile shape = &square;
  return shape->area(call) + shape->edge(call);
}

struct Small {};
struct Large {};

APART void raise_one(uint64_t call) {
  if (call % 2 == 0) throw Small();
  throw Large();
}

extern "C" uint64_t row_thrown(uint64_t call) {
  try {
    raise_one(call);
  } catch (const HOLE(table, Small, Large, Shape)&) {
    return call * 5;
  } catch (...) {
    return call;
  }
  return 0;
}
