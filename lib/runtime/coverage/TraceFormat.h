// The file that instrumented programs share with us. All processes of one test
// map the same file, so whatever ends them, it holds all that they ran.
#pragma once

#include <stdint.h>

#define TRACE_VARIABLE "CLANG_REPAIR_TRACE"

enum {
  TraceMaxPath = 1024,
  TraceMaxLastWords = 64,
  TraceMaxModules = 256,
  TraceMaxStops = 8,
  TraceMaxFrames = 64,
  TraceMaxMarks = 1 << 18,
  TraceMaxSlots = 1 << 19,
  TraceMaxLog = 1 << 24,
  TraceMaxStarts = 1 << 13,
  TraceMaxText = 1 << 25,
  TraceMaxGiven = 1 << 16,
  TraceMaxEvents = 1 << 20,
};

/// A block, and the block that ran before it at the same depth of the stack.
/// Addresses are as the module's file gives them.
struct TraceSlot {
  uint32_t Module, From, To;
  /// The next slot of its bucket.
  uint32_t Next;
  /// The last epoch in which it ran, and in how many it has.
  uint32_t Epoch, Epochs;
  /// How often it ran, and the clock when it last did.
  uint64_t Count, Last;
};

/// The start of an epoch. Each slot is logged once in an epoch.
struct TraceMark {
  uint32_t Position, Printed, NewProcess;
  uint64_t Clock __attribute__((aligned(8)));
};

/// A slot's first run in an epoch, and its count with that run.
struct TraceEntry {
  uint32_t Slot, Count;
};

/// A new process, and what it was given.
struct TraceStart {
  uint64_t Clock;
  uint32_t Position, Printed;
  /// Its folder, arguments, environment and input lie in the text one after the
  /// other, from `Begin`. They are not known unless it is `Whole`.
  uint32_t Begin, Sizes[4], Whole;
};

struct TraceFrame {
  uint32_t Module, Address;
};

/// A process that crashed or was stopped, with its stack from the inside out.
struct TraceStop {
  uint64_t Clock;
  uint32_t Position, Depth;
  struct TraceFrame Frames[TraceMaxFrames];
};

enum TraceEventKind {
  /// Its address in memory, and where its function will return to.
  TraceBlock,
  /// An address, and what is there; all ones if that was not looked at.
  TraceLoad,
  TraceStore,
  /// Two numbers. A constant is the first.
  TraceCompare,
  TraceCompareConstant,
};

struct TraceEvent {
  uint64_t First, Second, Frame;
  uint32_t Address, Size;
  uint16_t Thread, Module;
  uint32_t Kind;
};

struct TraceModule {
  /// The address of the function that each block calls.
  uint32_t Callback;
  char Path[TraceMaxPath];
};

/// What we ask of the programs. The clock counts the blocks that have run.
struct TraceRequest {
  /// Stop when the clock gets here, or after this many blocks of which none was
  /// new. Zero means never.
  uint64_t ClockLimit, StallLimit;
  /// Log events from this time on. Zero means never.
  uint64_t EventsFrom;
  /// End a lone process this many blocks after it has printed these words.
  uint64_t AfterLastWords;
  char LastWords[TraceMaxLastWords];
  /// The file that takes the test's output. If one is named, the order of
  /// events and the stacks are kept too. If not, each process is one epoch.
  char OutputPath[TraceMaxPath];
};

struct TraceFile {
  struct TraceRequest Request;
  uint64_t Clock, NextPoll, EpochStart, EventCount;
  /// How much output was searched for the last words, and when they end the
  /// run.
  uint64_t Searched, EndsAt;
  uint32_t Epoch, LastProcess, Processes;
  /// Something ran, or would have, that is not recorded.
  uint32_t Cut;
  /// It was ended for its last words.
  uint32_t Abridged;
  /// These may pass the sizes of their arrays. Slot 0 is not used.
  uint32_t ModuleCount, StopCount, SlotCount, LogCount, StartCount, TextSize;
  /// How much of the log is in epochs that output ended.
  uint32_t UsedByOutput;
  /// How often a process has waited in vain for the end of its input.
  uint32_t Waits;
  struct TraceModule Modules[TraceMaxModules];
  struct TraceStop Stops[TraceMaxStops];
  struct TraceMark Marks[TraceMaxMarks];
  uint32_t Buckets[TraceMaxSlots], Overflow[TraceMaxSlots];
  struct TraceSlot Slots[TraceMaxSlots];
  struct TraceEntry Log[TraceMaxLog];
  struct TraceStart Starts[TraceMaxStarts];
  /// A ring, which keeps the latest.
  struct TraceEvent Events[TraceMaxEvents];
  char Text[TraceMaxText];
};
