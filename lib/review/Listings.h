// The outputs of `suggest` that need no network.
#pragma once

#include "review/Review.h"
#include "llvm/Support/JSON.h"

namespace repair::review {

/// The body of GitHub's request to create a review.
llvm::json::Value createReviewRequest(const Review &Whole);

/// Workflow commands for GitHub Actions, one for each of the first `Limit`
/// remarks. The others are plain lines of the log.
std::string workflowAnnotations(const Review &Whole, size_t Limit);

/// Markdown for the job's summary page: every remark as a diff.
std::string jobSummary(Review Whole);

/// For reviewdog: one diagnostic for each suggestion and each other remark.
llvm::json::Value rdjsonResult(const Review &Whole);

/// GitLab's Code Quality report.
llvm::json::Value codeQualityReport(const Review &Whole);

/// Text that a runner cannot take for a command, provided that it does not
/// begin a line of the log.
std::string inertLogText(StringRef Bytes);

/// JSON that a runner cannot take for a command either.
std::string inertJson(const llvm::json::Value &Json);

} // namespace repair::review
