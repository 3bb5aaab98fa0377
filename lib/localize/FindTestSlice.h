// Finding a failing test's slice in its trace.
#pragma once

#include "localize/coverage/Recorder.h"
#include "localize/signals/Timeline.h"

namespace repair {

/// Traces a process on its own. Nothing if it wrote files that the isolation
/// cannot list.
using TraceAlone =
    llvm::function_ref<Expected<std::optional<Trace>>(const TracedProcess &)>;

/// Whether running less than the whole test could save much.
bool isWorthSlicing(const Test &Case, const FailingRun &Run);

/// Nothing where the trace leaves doubt about what goes wrong.
Expected<std::optional<TestSlice>>
sliceOf(const Test &Case, const FailingRun &Run, const Failure &First,
        const SourceOutlines &Code, const Project &Proj, TraceAlone Again);

} // namespace repair
