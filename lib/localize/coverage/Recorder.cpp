#include "localize/coverage/Recorder.h"
#include "runtime/coverage/TraceFormat.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

namespace repair {
namespace {

namespace fs = llvm::sys::fs;

/// How much longer a test may take when it is traced and not optimized.
constexpr int TraceSlowdown = 8;
constexpr uint64_t MaxTracedOutput = 64U << 20;

Error fileError(StringRef Path, std::error_code Code) {
  return Code ? fail("cannot write '{0}': {1}", Path, Code.message())
              : Error::success();
}

/// On a full disk, to touch a new page of a mapped file is a crash: ours, or
/// the test's, which its trace would then blame on the test.
Error checkRoomFor(const std::string &Path) {
  constexpr uint64_t Least = 1U << 20;
  const llvm::ErrorOr<fs::space_info> Disk = fs::disk_space(Path);
  return Disk && Disk->available < Least
             ? fileError(Path,
                         std::make_error_code(std::errc::no_space_on_device))
             : Error::success();
}

/// A new file of zeros that takes no room until it is written.
Expected<fs::mapped_file_region> createTraceFile(const std::string &Path) {
  int File = -1;
  TRY(fileError(Path, fs::openFileForReadWrite(Path, File, fs::CD_CreateAlways,
                                               fs::OF_None)));
  auto Close = llvm::make_scope_exit([&] { ::close(File); });
  TRY(fileError(Path, fs::resize_file(File, sizeof(TraceFile))));
  TRY(checkRoomFor(Path));
  std::error_code Failure;
  fs::mapped_file_region Region(File, fs::mapped_file_region::readwrite,
                                sizeof(TraceFile), 0, Failure);
  TRY(fileError(Path, Failure));
  return Region;
}

void prepareCommand(Command &Cmd, const RecordRequest &Request,
                    const std::string &TracePath, int Output) {
  if (Request.Alone)
    Cmd = Request.Alone->within(std::move(Cmd));
  Cmd.Env[TRACE_VARIABLE] = TracePath;
  if (!Request.StallLimit)
    Cmd.Limit.Wall *= TraceSlowdown;
  if (Cmd.Limit.MemoryBytes)
    Cmd.Limit.MemoryBytes += 2 * sizeof(TraceFile);
  if (!Request.InDetail)
    return;
  Cmd.Descriptors[STDOUT_FILENO] = Cmd.Descriptors[STDERR_FILENO] = Output;
  if (!Cmd.Limit.FileBytes)
    Cmd.Limit.FileBytes = MaxTracedOutput;
  // Scripts have to report a failure when they see it, not when they end.
  Cmd.Env["PYTHONUNBUFFERED"] = "1";
}

std::string readOutput(const std::string &Path) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  return Buffer ? (*Buffer)->getBuffer().take_front(MaxTracedOutput).str() : "";
}

/// The used part of an array. A wrong program may have written anything to it.
template <class T, size_t Size>
ArrayRef<T> usedPart(const T (&Array)[Size], uint64_t Count) {
  return ArrayRef(Array).take_front(Count);
}

BlockStep decodeStep(const TraceSlot &Slot, CodeMap &Map) {
  const CodeBlock &To = Map.blockAt(Slot.To);
  if (To.Lines.empty())
    return {};
  const CodeBlock &From = Map.blockAt(Slot.From);
  BlockStep Result{.Count = Slot.Count,
                   .Last = Slot.Last,
                   .Processes = Slot.Epochs,
                   .Units = To.Units};
  Result.Enters = !From.Switches && !From.exitTo(Slot.To);
  if (!Result.Enters && From.Decision.Where.Line && From.branches())
    Result.Covers.push_back(From.wayTo(To));
  for (LineId Line : To.Lines)
    Result.Covers.push_back({Line});
  return Result;
}

std::optional<TracedProcess> decodeGiven(const TraceStart &Start,
                                         const TraceFile &Raw) {
  StringRef Rest = StringRef(Raw.Text, sizeof Raw.Text).substr(Start.Begin);
  llvm::SmallVector<StringRef, 4> Parts;
  for (uint32_t Size : Start.Sizes) {
    Parts.push_back(Rest.take_front(Size));
    Rest = Rest.substr(Size);
  }
  if (!Start.Whole || !Parts[1].consume_back(StringRef("\0", 1)))
    return std::nullopt;
  TracedProcess Given{.Directory = Parts[0].str(), .Input = Parts[3].str()};
  for (StringRef Arg : llvm::split(Parts[1], '\0'))
    Given.Args.push_back(Arg.str());
  for (StringRef Entry : llvm::split(Parts[2], '\0'))
    if (const auto [Name, Value] = Entry.split('='); !Name.empty())
      Given.Env.emplace(Name, Value);
  return Given;
}

std::vector<RunEvent> decodeEvents(const TraceFile &Raw,
                                   ArrayRef<CodeMap *> Maps) {
  const uint64_t End = Raw.EventCount,
                 Begin = End - std::min<uint64_t>(End, TraceMaxEvents);
  if (!End)
    return {};
  const uint16_t Thread = Raw.Events[(End - 1) % TraceMaxEvents].Thread;
  auto Logged = llvm::make_filter_range(
      llvm::map_range(
          llvm::seq(Begin, End),
          [&](uint64_t I) { return Raw.Events[I % TraceMaxEvents]; }),
      [&](const TraceEvent &Event) {
        return Event.Thread == Thread && Event.Module < Maps.size() &&
               Maps[Event.Module] && Event.Kind <= TraceCompareConstant;
      });
  // By the address at which each is loaded.
  std::map<uint64_t, CodeMap *, std::greater<>> Loaded;
  for (const TraceEvent &Event : Logged)
    if (Event.Kind == TraceBlock)
      Loaded.try_emplace(Event.First - Event.Address, Maps[Event.Module]);

  std::vector<RunEvent> Events;
  for (const TraceEvent &Event : Logged) {
    RunEvent &Decoded =
        Events.emplace_back(RunEvent{RunEvent::Kind(Event.Kind), Event.Size,
                                     Event.First, Event.Second, Event.Frame});
    CodeMap *Map = Maps[Event.Module];
    // These addresses are those after a call.
    if (Event.Kind != TraceBlock) {
      Decoded.Point = Map->pointAt(Event.Address - 1);
      continue;
    }
    if (const auto Caller = Loaded.lower_bound(Event.Second);
        Caller != Loaded.end())
      Decoded.Point = Caller->second->pointAt(Event.Second - Caller->first - 1);
    Decoded.Address = Event.Address;
    Decoded.Code = &Map->blockAt(Event.Address);
    Decoded.Map = Map;
  }
  return Events;
}

/// Leaves out the steps in code that is not traced.
Trace decodeTrace(const TraceFile &Raw, ArrayRef<CodeMap *> Maps) {
  auto MapOf = [&](uint32_t Module) {
    return Module < Maps.size() ? Maps[Module] : nullptr;
  };
  Trace Result{.Clock = Raw.Clock,
               .Processes = Raw.Processes,
               .Cut = Raw.Cut != 0,
               .Abridged = Raw.Abridged != 0};
  std::vector<std::optional<unsigned>> StepOfSlot;
  for (const TraceSlot &Slot : usedPart(Raw.Slots, Raw.SlotCount + 1ULL)) {
    CodeMap *Map = MapOf(Slot.Module);
    BlockStep Decoded = Map ? decodeStep(Slot, *Map) : BlockStep();
    StepOfSlot.emplace_back();
    if (Decoded.Covers.empty())
      continue;
    StepOfSlot.back() = Result.Steps.size();
    Result.Steps.push_back(std::move(Decoded));
  }

  std::vector<unsigned> Positions = {0};
  for (const auto [Slot, Count] : usedPart(Raw.Log, Raw.LogCount)) {
    if (Slot < StepOfSlot.size() && StepOfSlot[Slot]) {
      Result.Log.push_back(*StepOfSlot[Slot]);
      Result.Counts.push_back(Count);
    }
    Positions.push_back(Result.Log.size());
  }
  auto Moved = [&](size_t Old) {
    return Positions[std::min(Old, Positions.size() - 1)];
  };
  for (const TraceMark &Mark : usedPart(Raw.Marks, Raw.Epoch))
    Result.Marks.push_back(
        {Moved(Mark.Position), Mark.Printed, Mark.NewProcess != 0, Mark.Clock});
  for (const TraceStart &Start : usedPart(Raw.Starts, Raw.StartCount))
    Result.Starts.push_back({Moved(Start.Position), Start.Printed, Start.Clock,
                             decodeGiven(Start, Raw)});
  for (const TraceStop &Stop : usedPart(Raw.Stops, Raw.StopCount)) {
    Result.Stops.push_back(
        {.Position = Moved(Stop.Position), .Clock = Stop.Clock});
    for (const TraceFrame &Frame : usedPart(Stop.Frames, Stop.Depth))
      if (CodeMap *Map = MapOf(Frame.Module))
        if (const LineId Line = Map->pointAt(Frame.Address).Where; Line.Line)
          Result.Stops.back().Stack.push_back(Line);
  }
  Result.Events = decodeEvents(Raw, Maps);
  return Result;
}

} // namespace

std::vector<CodeMap *> Recorder::mapsOf(const TraceFile &Raw) {
  std::vector<CodeMap *> Result;
  for (const TraceModule &Module : usedPart(Raw.Modules, Raw.ModuleCount)) {
    Result.push_back(nullptr);
    if (!Module.Callback)
      continue;
    std::string Path(Module.Path, strnlen(Module.Path, sizeof Module.Path));
    auto [It, New] = Maps.try_emplace(Built.locate(Path));
    if (New)
      if (Error E = CodeMap::open(It->first, Module.Callback, Code)
                        .moveInto(It->second))
        Status.note(
            format("no coverage for '{0}': {1}", Path, toString(std::move(E))));
    Result.back() = It->second.get();
  }
  return Result;
}

Expected<Trace> Recorder::record(Sandbox &Box, const RecordRequest &Request,
                                 const Deadline &Until) {
  std::string TracePath = joinPath(Box.exchangeDir(), "trace");
  std::string OutputPath = joinPath(Box.exchangeDir(), "trace-output");
  int Output = -1;
  TRY(fileError(OutputPath, fs::openFileForWrite(OutputPath, Output)));
  auto CleanUp = llvm::make_scope_exit([&] {
    ::close(Output);
    ::unlink(OutputPath.c_str());
    ::unlink(TracePath.c_str());
  });
  fs::mapped_file_region Region = TRY(createTraceFile(TracePath));
  auto &Raw = *reinterpret_cast<TraceFile *>(Region.data());
  Raw.Request.ClockLimit = Request.ClockLimit;
  Raw.Request.StallLimit = Request.StallLimit;
  Raw.Request.EventsFrom = Request.EventsFrom;
  Raw.Request.AfterLastWords = Request.AfterLastWords;
  llvm::copy(Request.LastWords.take_front(TraceMaxLastWords - 1),
             Raw.Request.LastWords);
  if (Request.InDetail)
    OutputPath.copy(Raw.Request.OutputPath, TraceMaxPath - 1);

  TestResult Ran = TRY(Tests.run(Box, Request.Group, Until, [&](Command &Cmd) {
    prepareCommand(Cmd, Request, TracePath, Output);
  }));

  TRY(checkRoomFor(TracePath));
  std::scoped_lock Guard(Lock);
  Trace Result = decodeTrace(Raw, mapsOf(Raw));
  Result.Output = readOutput(OutputPath);
  Result.Cut |= Request.InDetail ? Ran.Result == Outcome::Cancelled ||
                                       Ran.Result == Outcome::TimedOut
                                 : !Ran.passed();
  return Result;
}

} // namespace repair
