#include "analyzer/output/wording/AccessText.h"

#include "analyzer/support/Figures.h"
#include "models/base/Assert.h"
#include "models/requests/LaneGroups.h"

#include <fmt/format.h>

namespace warplint {
namespace {

struct LaneDrawing {
  struct Cell {
    LaneMask lanes = 0;
    bool isMoved = false; // though no lane may use it
  };
  struct Row {
    std::string label;
    std::vector<Cell> cells;
  };
  std::string cellMeaning;
  bool isOnBanks = false;
  unsigned groupCells = 8;
  std::vector<Row> rows = {};
};
using Cell = LaneDrawing::Cell;

constexpr std::string_view LaneNames = "0123456789abcdefghijklmnopqrstuv";
constexpr unsigned CellsPerRow = 32;

// "0-3, 8, 16-31"
std::string lanesText(LaneMask lanes) {
  std::string text;
  while (lanes != 0) {
    const int first = std::countr_zero(lanes);
    const int count = std::countr_one(lanes >> first);
    text += fmt::format("{}{}", text.empty() ? "" : ", ", first) +
            (count > 1 ? fmt::format("-{}", first + count - 1) : "");
    lanes &= static_cast<LaneMask>(~uint64_t{0} << (first + count));
  }
  return text;
}

LaneDrawing drawOnSectors(const LaneAddresses &lanes, unsigned bytes, unsigned fetchBytes) {
  WARPLINT_ASSERT(bytes > 0 && fetchBytes > 0);
  const unsigned cellBytes = std::min(bytes, BankBytes);
  const unsigned rowBytes = CellsPerRow * cellBytes;
  std::set<uint64_t> fetched;
  std::map<uint64_t, std::vector<Cell>> rows;
  const auto cellAt = [&](uint64_t at) -> Cell & {
    return rows.try_emplace(at / rowBytes * rowBytes, CellsPerRow)
        .first->second[at % rowBytes / cellBytes];
  };
  forEachBit(lanes.active, [&](unsigned lane) {
    for (unsigned byte = 0; byte < bytes; byte += cellBytes) {
      cellAt(lanes.address[lane] + byte).lanes |= 1U << lane;
      fetched.insert((lanes.address[lane] + byte) / fetchBytes);
    }
  });
  for (const uint64_t unit : fetched)
    for (unsigned byte = 0; byte < fetchBytes; byte += cellBytes)
      cellAt(unit * fetchBytes + byte).isMoved = true;
  LaneDrawing drawing{.cellMeaning = fmt::format("each place is {}, each group a sector",
                                                 counted(cellBytes, "bytes")),
                      .groupCells = SectorBytes / cellBytes};
  for (auto &[start, cells] : rows)
    drawing.rows.push_back({fmt::format("+{}", start - rows.begin()->first), std::move(cells)});
  return drawing;
}

// Each row is one turn: the first word that is wanted of each bank, then the second, and so on.
LaneDrawing drawOnBanks(const LaneAddresses &lanes, unsigned bytes, const BankLayout &layout) {
  LaneDrawing drawing{.cellMeaning = fmt::format("each place is one of the {} banks", layout.count),
                      .isOnBanks = true};
  forEachGroup(lanes.active, layout.phaseLanes, [&](LaneMask phase) {
    const size_t first = drawing.rows.size();
    std::vector<std::map<uint64_t, size_t>> turnOfRow(layout.count);
    forEachBit(phase, [&](unsigned lane) {
      for (unsigned byte = 0; byte < bytes; byte += layout.strideBytes) {
        const uint64_t at = lanes.address[lane] + byte;
        std::map<uint64_t, size_t> &rows = turnOfRow[layout.bankOf(at)];
        const size_t turn = first + rows.emplace(at / layout.rowBytes, rows.size()).first->second;
        if (turn == drawing.rows.size())
          drawing.rows.push_back(
              {fmt::format("turn {}", turn + 1), std::vector<Cell>(layout.count)});
        drawing.rows[turn].cells[layout.bankOf(at)].lanes |= 1U << lane;
      }
    });
  });
  return drawing;
}

// Of the bank that takes most turns within one phase. Empty if none takes two.
std::string worstCollisionIn(const LaneDrawing &drawing, const BankLayout &layout) {
  std::string text;
  unsigned mostTurns = 1;
  forEachGroup(AllLanes, layout.phaseLanes, [&](LaneMask phase) {
    for (unsigned bank = 0; bank < layout.count; ++bank) {
      unsigned turns = 0;
      LaneMask lanes = 0;
      for (const LaneDrawing::Row &row : drawing.rows) {
        turns += (row.cells[bank].lanes & phase) != 0 ? 1 : 0;
        lanes |= row.cells[bank].lanes & phase;
      }
      if (turns > mostTurns)
        text = fmt::format("lanes {} want {} different words of bank {}", lanesText(lanes), turns,
                           bank);
      mostTurns = std::max(mostTurns, turns);
    }
  });
  return text;
}

std::string whyCountedOtherwise(const Access &access, const RequestCost &cost, double drawn) {
  if (access.atomic().collisions == Collisions::Retry)
    return "lanes read and swap until each has had its way";
  if (access.isAtomic())
    return "lanes that update one word go one after the other";
  if (access.is<payload::AsyncCopy>())
    return access.space == Space::Shared ? "lanes of a cp.async cannot share a word"
                                         : "it takes the lanes of a cp.async in pairs";
  if (access.space == Space::Shared)
    return cost.transactions < drawn ? "turns merge where lanes pair up"
                                     : "this GPU takes more for such a width";
  return fmt::format("it looks up {} of lanes apart", counted(cost.groups, "groups"));
}

// A request need not cost what the others of its access do. Empty if it costs their mean.
std::string meanBeside(const RequestCost &cost, const RequestCost &total, std::string_view unit) {
  const std::string mean = counted(ratio(total.transactions, total.requests), unit);
  return mean == counted(ratio(cost.transactions, cost.requests), unit)
             ? ""
             : fmt::format(" The mean of all requests is {}.", mean);
}

// From the sectors or turns that are drawn to the figure for each request. Empty if they are equal.
std::string howItIsCounted(const Access &access, double drawn, const RequestCost &cost,
                           const RequestCost &total, const RequestRules &rules) {
  const bool isOnBanks = access.space == Space::Shared;
  const std::string_view unit = transactionUnit(access.space, rules.l1.countsSectors);
  if (access.is<payload::AsyncCopy>() &&
      total.transactions * cost.ideal > cost.transactions * total.ideal * (1 + 1e-6))
    return fmt::format(" That is one end of the cp.async. The profiler counts {} on average, as "
                       "its lanes are also parted by the lines at the {} end.",
                       counted(ratio(total.transactions, total.requests), unit),
                       isOnBanks ? "global" : "shared");
  const std::string mean = meanBeside(cost, total, unit);
  if (cost.requests > 1)
    return fmt::format(" The profiler counts it as {} of {}, as {}.",
                       counted(cost.requests, "requests"),
                       counted(cost.transactions / cost.requests, unit),
                       access.space == Space::Local && access.bytes > BankBytes
                           ? "each word is a request, and this is the first"
                           : "each group of lanes is a request") +
           mean;
  if (!isOnBanks && !rules.l1.countsSectors)
    return fmt::format(" On this GPU that is {}.", counted(cost.transactions, "transactions")) +
           mean;
  return cost.transactions == drawn
             ? mean
             : fmt::format(" The profiler counts {}, as {}.", perRequest(cost.transactions, 1),
                           whyCountedOtherwise(access, cost, drawn)) +
                   mean;
}

std::string captionOf(const LaneDrawing &drawing, const Access &access, const RequestCost &cost,
                      const RequestCost &total, const RequestRules &rules) {
  double used = 0;
  double moved = 0;
  LaneMask lanes = 0;
  for (const LaneDrawing::Row &row : drawing.rows)
    for (const Cell &cell : row.cells) {
      used += cell.lanes != 0 ? 1 : 0;
      moved += cell.isMoved ? 1 : 0;
      lanes |= cell.lanes;
    }
  const std::string text = "With " + counted(std::popcount(lanes), "lanes") + ", this request ";
  const double cellsPerWord = static_cast<double>(drawing.groupCells) * BankBytes / SectorBytes;
  if (access.space == Space::Constant)
    return text + fmt::format("reads {}.", counted(moved / cellsPerWord, "words")) +
           meanBeside(cost, total, "addresses");
  const double drawn =
      drawing.isOnBanks ? static_cast<double>(drawing.rows.size()) : moved / drawing.groupCells;
  const std::string collision =
      drawing.isOnBanks ? worstCollisionIn(drawing, bankLayoutOf(access, rules)) : "";
  const std::string caption =
      text + (drawing.isOnBanks
                  ? fmt::format("takes {} at the banks: {}.", counted(drawn, "turns"),
                                collision.empty() ? "no two lanes collide" : collision)
                  : fmt::format("moves {}, and uses {} of the bytes.", counted(drawn, "sectors"),
                                percentText(100 * used / moved)));
  return caption + howItIsCounted(access, drawn, cost, total, rules);
}

} // namespace

Drawing drawLanes(const Access &access, const LaneAddresses &lanes, const RequestCost &total,
                  const RequestRules &rules) {
  if (lanes.active == 0 || access.tile() != nullptr)
    return {};
  const unsigned fetchBytes =
      access.space == Space::Constant ? BankBytes : rules.lookupOf(access).unitBytes;
  const LaneDrawing cells = access.space == Space::Shared
                                ? drawOnBanks(lanes, access.bytes, bankLayoutOf(access, rules))
                            : access.space == Space::Local
                                ? drawOnSectors(interleavedLocal(lanes, 0), BankBytes, fetchBytes)
                                : drawOnSectors(lanes, access.bytes, fetchBytes);
  Drawing drawing{captionOf(cells, access, rules.costOf(access, lanes), total, rules),
                  cells.cellMeaning, cells.isOnBanks, cells.groupCells};
  for (const LaneDrawing::Row &row : cells.rows) {
    std::string &text = drawing.rows.emplace_back(row.label + ":");
    for (const auto &[users, isMoved] : row.cells) {
      text += std::has_single_bit(users) ? LaneNames[std::countr_zero(users)]
              : users != 0               ? '*'
              : isMoved                  ? '.'
                                         : '-';
      if (std::popcount(users) > 1)
        drawing.sharing.push_back(lanesText(users));
    }
  }
  return drawing;
}

} // namespace warplint
