// What a rule has found in one launch. output/wording/Findings.cpp puts it into words:
//
//   load of 'in' is uncoalesced (...): threadIdx.x steps by n elements; swap the roles of x and y
//   subject      symptom               cause                            remedy
#pragma once

#include "rules/Cause.h"
#include "rules/Remedy.h"

namespace warplint {

struct Rule;

enum class Severity : uint8_t { Remark, Warning, Error };
std::string_view nameOf(Severity severity);

// The figures that go with it are the subject's.
enum class Symptom : uint8_t {
  Uncoalesced,
  BankConflicts,
  OffBoundary,
  LanesWait,
  WarpsWait,
  LocalArray,
  Spills,
  DivergentConstant,
  UnknownIndices,
  ScatteredIndices,
  PartialSectors,
  Overfetch,
  ThrashesL1,
  ThrashesL2,
  RepeatedReads,
  Narrow,
  SlowerPath,
  IdleGpu,
  TinyLaunch,
  Outside,
  MisalignedForWidth,
  SplitCopy,
  RepeatedUpdates,
  SmallBlocks,
  FewWarps,
  IdleLanes,
  RegisterCliff,
};

// What else a reader should know. Most say why it is only a remark.
struct Note {
  enum class Kind : uint8_t {
    SavesLittle,  // number: the least nanoseconds of a warning
    GainIsOfAll,  // count: the findings
    NotIfAssumed, // assumptions
    NotIfDataDiffers,
    NotIfRegisters, // count
    NeverReached,
    ValueWasGiven,
    NoFixTried,       // count: the most that are
    LayoutsPredicted, // number: nanoseconds; count: blocks on an SM
    PaddingTakesRoom, // number: blocks on an SM with it; count: with the swizzle
  };
  Kind kind;
  double number = 0;
  uint64_t count = 0;
  std::vector<std::string> assumptions = {};
};

struct Finding {
  Subject subject = {};
  Symptom symptom;
  Cause cause = {};
  Remedy remedy;
  Severity severity = Severity::Warning; // at most, until it is priced
  // The share of the launch's time, its overhead included, that the remedy would save.
  std::optional<double> gain = {};
  bool isGainPredicted = false; // for the remedied kernel, and not estimated
  std::vector<Note> notes = {};

  // The verdict adds these.
  const Rule *rule = nullptr;
  Location location = {};
  Basis basis = Basis::Exact;
  std::vector<const Access *> alike = {}; // others on its line, which it stands for too
  std::vector<Location> lines = {};       // that its gain is for, the costliest first, if several
  // Where else a baseline or a NOLINT may have it, with the access that it is of there.
  std::set<std::pair<Location, const Access *>> aliases = {};

  // Takes that remedy instead, if it can be predicted and saves more than `least`.
  bool adviseIfBetter(const Remedy &other, double least, const RuleInput &input) {
    const std::optional<double> predicted = predictedGain(other, subject, input);
    if (predicted <= least)
      return false;
    std::tie(remedy, gain, isGainPredicted) = std::tuple(other, predicted, true);
    return true;
  }

  // A vector is a smaller change than another layout or order of threads, so it may save a little
  // less.
  bool adviseVectorIfClose(const RuleInput &input) {
    constexpr double NearlyAsMuch = 0.8;
    return adviseIfBetter(remedy::MoveAsVector(),
                          std::max(NearlyAsMuch * gain.value_or(0), input.leastGain()), input);
  }

  bool isOfChunks() const { return std::holds_alternative<cause::ChunkPerThread>(cause); }
  template <class... Kind> bool advises() const {
    return (std::holds_alternative<Kind>(remedy) || ...);
  }
};

} // namespace warplint
