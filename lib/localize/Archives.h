// How observations are kept for later runs.
#pragma once

#include "localize/Observations.h"
#include "support/Archive.h"

namespace repair {

inline void archive(Archive &To, Location &Where) {
  auto &[File, Line, Column] = Where;
  To(File, Line, Column);
}

inline void archive(Archive &To, TracedProcess &Given) {
  auto &[Args, Directory, Env, Input] = Given;
  To(Args, Directory, Env, Input);
}

inline void archive(Archive &To, Excerpt &Part) {
  auto &[Process, IsOnlyProcess, Complaint, Said, Lines, Bystanders,
         BystandersAt] = Part;
  To(Process, IsOnlyProcess, Complaint, Said, Lines, Bystanders, BystandersAt);
}

inline void archive(Archive &To, BlockStep &Step) {
  auto &[Shows, Enters, Count, Last, Processes, Units] = Step;
  To(Shows, Enters, Count, Last, Processes, Units);
}

inline void archive(Archive &To, Trace::Mark &Mark) {
  auto &[Position, Printed, NewProcess] = Mark;
  To(Position, Printed, NewProcess);
}

inline void archive(Archive &To, Trace::Stop &Stop) {
  auto &[Position, Stack] = Stop;
  To(Position, Stack);
}

inline void archive(Archive &To, Trace &Ran) {
  auto &[Steps, Clock, Processes, Cut, Log, Marks, Stops, Output, Counts,
         Starts] = Ran;
  To(Steps, Clock, Processes, Cut, Log, Marks, Stops, Output);
}

inline void archive(Archive &To, FailingRun &Run) {
  auto &[Id, Name, Where, IsCase, Hangs, PrintsAnswer, Ran, Part] = Run;
  To(Id, Name, Where, IsCase, Hangs, PrintsAnswer, Ran, Part);
}

inline void archive(Archive &To, Footprint &Run) {
  auto &[Tests, Seen, Times, Units, Cut] = Run;
  To(Tests, Seen, Times, Units, Cut);
}

/// The files follow from the project.
inline void archive(Archive &To, Observations &Seen) {
  auto &[Files, Units, Failing, Passing, Emitters] = Seen;
  To(Units, Failing, Passing, Emitters);
}

} // namespace repair
