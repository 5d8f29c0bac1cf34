#include "engine/factoring/known_factors.h"

#include <algorithm>
#include <array>

namespace gimpsd::factoring {
namespace {

struct Entry {
  uint32_t exponent;
  const char* factor;
};

// One factor for each bit length from 58 to 95. Those of up to 92 bits are primes that GIMPS's participants found, and
// the last three are products of smaller factors.
constexpr std::array<Entry, most_bits - least_known_bits + 1> entries{{
    {60007687, "221756327322053207"},
    {800007517, "396849781664723623"},
    {332193871, "932260338205588849"},
    {332194981, "2021224310233018081"},
    {332193203, "3542955457480261279"},
    {301618633, "8530809970915104673"},
    {75258017, "14970466207445907649"},
    {74570939, "26666999200907687311"},
    {74302633, "61741616267789662439"},
    {37746391, "87107435161571931473"},
    {75467933, "167606335612250537633"},
    {1079021, "575812189228125742457"},
    {59030779, "908977392782585831753"},
    {1073393, "1627310861861250155257"},
    {18715087, "4302884953074472607567"},
    {51291299, "8459837582803075076191"},
    {101805563, "17753369739940850820953"},
    {35244269, "34325130297704323143761"},
    {53044609, "65236165627196131622281"},
    {61766483, "125810976438459128849273"},
    {33893911, "171359613109136685405281"},
    {38413051, "577880295537856380072551"},
    {80015599, "1179576070388275148761687"},
    {41732953, "2178818124896270318963833"},
    {48772831, "3258848129658422136640151"},
    {72067427, "6741341188542680773988393"},
    {52192039, "18598073736479076814933793"},
    {30643601, "32609672694306629566957951"},
    {22550413, "53621569677776812679643721"},
    {70895509, "130635251072250467940266951"},
    {49883777, "269257847108362944945094391"},
    {71093039, "545765333294651377165287353"},
    {51558151, "755277543419074012358186647"},
    {72084223, "1648529712430915416484595431"},
    {332196671, "3466064070766392947648319689"},
    {67593503, "8115966142061563239705277783"},
    {67299623, "12290185020358135359138424913"},
    {67128967, "23261281786197863349097789001"},
}};

}  // namespace

KnownFactor known_factor(unsigned bits) {
  const Entry& entry = entries.at(std::max(bits, least_known_bits) - least_known_bits);
  return {entry.exponent, mpz_class(entry.factor)};
}

Window window_around(const KnownFactor& known, uint64_t length, uint64_t place) {
  Window window{.exponent = known.exponent};
  const mpz_class top = mpz_class(1) << mpz_sizeinbase(known.factor.get_mpz_t(), 2);
  const auto within = [&](const mpz_class& distance, uint64_t most) {
    return std::min<mpz_class>(distance / window.step(), most).get_ui();
  };
  const uint64_t before = within(known.factor / 2, place % length);
  window.first = known.factor - mpz_class(before) * window.step();
  window.count = before + 1 + within(top - known.factor, length - before - 1);
  return window;
}

}  // namespace gimpsd::factoring
