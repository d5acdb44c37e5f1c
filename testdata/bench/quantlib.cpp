// Prices an option, and catches the library's own exception.
#include <cstdio>
#include <ql/pricingengines/blackformula.hpp>

int main() {
  std::printf("%.2f", QuantLib::blackFormula(QuantLib::Option::Call, 100, 100, 0.2));
  try {
    QuantLib::blackFormula(QuantLib::Option::Call, 100, 100, -1);
  } catch (const std::exception &) {
    std::puts(" refused");
  }
}
