// An address as the linear forms that a footprint is made from.
//
//   (x < 8 ? left + x : right + 4*x)      is left + x where x < 8, and right + 4*x elsewhere
//
// Taken as one term, that choice would seem to reach all that lies between the two arrays.
#pragma once

#include "models/expr/LinearForm.h"

namespace warplint {

struct AddressForm {
  LinearForm form;
  Expr condition = boolean(true);

  bool followsData() const;
};

// Data that the whole launch shares, such as a loaded offset, moves all addresses alike. It is
// given the value that it has in the other models.
std::vector<AddressForm> formsOf(const Expr &offset);

} // namespace warplint
