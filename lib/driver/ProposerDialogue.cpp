#include "driver/ProposerDialogue.h"

#include "driver/JudgementText.h"
#include "driver/LostOutput.h"
#include "propose/LoosePatch.h"
#include "report/Disclosure.h"
#include "report/Wording.h"
#include "search/Seeds.h"
#include "search/multi/Minimize.h"

namespace repair {

ProposerDialogue::ProposerDialogue(const RepairSession &Session,
                                   const SearchContext &Search,
                                   Report Diagnosed)
    : Session(Session), Search(Search), Diagnosed(std::move(Diagnosed)),
      Judge(Session, nullptr, Silent) {}

/// A proposer rewrites functions, so the suspicion of all their lines counts.
double ProposerDialogue::suspicionOf(const Patch &Change) const {
  constexpr double Least = 0.05;
  double Sum = 0;
  for (const Suspect &Line : asProbabilities(Diagnosed.Suspects))
    if (llvm::any_of(
            Change, [&, &Function = Line.FunctionLines](const Edit &Part) {
              const unsigned At = cantFail(Session.Sources->get(Part.File))
                                      ->Index.lineOf(Part.Offset);
              return Part.File == Line.Where.File &&
                     (At == Line.Where.Line ||
                      (Function.First <= At && At <= Function.Last));
            }))
      Sum += Line.Score;
  return std::max(Sum, Least);
}

Expected<Candidate> ProposerDialogue::read(const Proposal &Proposed) const {
  // Not fitted: as likely right as not, where it edits the faulty function.
  constexpr double Prior = 0.5;
  constexpr size_t LongestMessage = 200;
  PatchScope Scope{Search.Space.request().EditableFiles};
  if (!Proposed.File.empty())
    Scope.Likely.push_back({Proposed.File, 1, UINT_MAX});
  for (const Suspect &Line : Diagnosed.Suspects)
    Scope.Likely.push_back(
        Line.FunctionLines.First
            ? Line.FunctionLines
            : LineRange{Line.Where.File, Line.Where.Line, Line.Where.Line});
  const StringRef Said = StringRef(Proposed.Message).trim().split('\n').first;
  Candidate Read{.Patterns = {"external"},
                 .Message = Said.empty()
                                ? "a patch from --propose-cmd"
                                : asPrintable(Said.take_front(LongestMessage)),
                 .Prior = Prior};
  Read.Change = TRY(readLoosePatch(Proposed.Text, *Session.Sources, Scope));
  if (!Search.Space.mayEdit(Read) || !SuspicionByLine(Search).partFor(Read))
    return fail("it edits a line that is under NOLINT or outside the scope, or "
                "it ends the program");
  if (showsSecret(Read.Change, *Session.Sources))
    return fail("it edits a line that holds a secret");
  return Read;
}

Expected<Judgement> ProposerDialogue::judge(const Patch &Change,
                                            const Deadline &Until) {
  std::vector<Judgement> All =
      TRY(Judge.judge(NamedPatch{"the patch", Change}, Until));
  return std::move(All.front());
}

/// Each step costs builds, so it gets as long again as the dialogue has taken.
Expected<Patch> ProposerDialogue::smallestPart(const Candidate &Whole,
                                               const Deadline &Until) {
  constexpr Seconds LeastTime{20};
  const Deadline Soon =
      Until.share(0.5).within(std::max(Clock.elapsed(), LeastTime));
  Combination Parts;
  for (const Edit &Part : Whole.Change) {
    Candidate Alone = Whole;
    Alone.Change = {Part};
    Parts.Edits.emplace_back(std::move(Alone), 1);
  }
  const std::unique_ptr<Validator> Plain = Session.plainValidator();
  CandidateStore Steps(*Plain, *Plain, Session.wholeSuite(), Silent);
  SearchContext Context{Session.Opts, Search.Space, Steps, Silent, Soon, Soon};
  TRY(minimize(Context, Parts, Steps.whole()));
  return patchOf(Parts.Edits).value_or(Whole.Change);
}

Error ProposerDialogue::consider(const Proposal &Proposed,
                                 const Deadline &Until) {
  constexpr size_t MostNames = 8;
  Expected<Candidate> Read = read(Proposed);
  if (!Read) {
    Rejected.push_back(
        {Proposed, "the patch cannot be used: " + toString(Read.takeError())});
    return Error::success();
  }
  if (const auto Known = Reasons.find(Read->Change); Known != Reasons.end()) {
    Rejected.push_back({Proposed, Known->second});
    return Error::success();
  }
  Judgement Judged = TRY(judge(Read->Change, Until));
  // The audit may have been cut short.
  if (Until.expired())
    return Error::success();
  if (Judged.Outcome.Result != Verdict::Passes || Judged.isSuspect()) {
    Reasons[Read->Change] = describeJudgements(Judged, MostNames);
    Rejected.push_back({Proposed, Reasons[Read->Change]});
    if (Judged.Outcome.survives() && Judged.isSuspect())
      Notes.push_back(format("a patch from --propose-cmd passes tests, but {0}",
                             Judged.Doubts.front().Message));
    if (!Judged.Outcome.survives() || Judged.isSuspect())
      return Error::success();
  } else if (const Patch Part = TRY(smallestPart(*Read, Until));
             Part != Read->Change) {
    // What no test needs may yet keep the patch from doing harm.
    Judgement OfPart = TRY(judge(Part, Until));
    if (OfPart.Outcome.Result == Verdict::Passes && !OfPart.isSuspect() &&
        !Until.expired()) {
      OfPart.Notes.push_back(
          format("{0} that no test needs left out of the proposed patch",
                 counted(Read->Change.size() - Part.size(), "edit")));
      Read->Change = Part;
      Judged = std::move(OfPart);
    }
  }

  const Edit &First = Read->Change.front();
  const Lines &Index = TRY(Session.Sources->get(First.File))->Index;
  Read->Where = {First.File, Index.lineOf(First.Offset),
                 Index.columnOf(First.Offset)};
  for (const Doubt &Raised : Judged.Doubts)
    Judged.Notes.push_back(
        format("in {0}, {1}", Raised.Where.File, Raised.Message));
  CandidateRecord &Record = Accepted.emplace_back();
  static_cast<Candidate &>(Record) = *Read;
  Record.Suspicion = suspicionOf(Read->Change);
  Record.Validation = Judged.Outcome;
  Record.Confirmed = true;
  Record.Notes = std::move(Judged.Notes);
  HasFix = Judged.Outcome.Result == Verdict::Passes;
  return Error::success();
}

Error ProposerDialogue::run(const Deadline &Until) {
  constexpr unsigned MostRounds = 4;
  constexpr size_t MostInARound = 5;
  addLostOutput(Diagnosed, Session, Until);
  for (unsigned Round = 0; Round < MostRounds && !Until.expired(); ++Round) {
    std::string Request =
        proposerRequest(Diagnosed, *Session.Sources, Rejected);
    AskedAt = Clock.elapsed();
    auto Answer =
        askProposer(Session.Opts, std::move(Request), Until.share(0.5));
    AskedAt = Seconds(-1);
    if (!Answer) {
      Notes.push_back("the program of --propose-cmd " +
                      toString(Answer.takeError()));
      break;
    }
    if (Answer->empty() && Round == 0)
      Notes.emplace_back("the program of --propose-cmd offered no patch");
    if (Answer->empty())
      break;
    for (const Proposal &Next : ArrayRef(*Answer).take_front(MostInARound)) {
      TRY(consider(Next, Until));
      if (HasFix)
        return Error::success();
    }
  }
  if (!Rejected.empty())
    Notes.push_back(
        format("{0} from --propose-cmd fell short; the last: {1}",
               counted(Rejected.size(), "patch", "patches"),
               StringRef(Rejected.back().Reason).split('\n').first));
  else if (Notes.empty())
    Notes.emplace_back("time ran out before a patch from --propose-cmd was "
                       "judged");
  return Error::success();
}

} // namespace repair
