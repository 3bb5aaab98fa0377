#!/usr/bin/env bash
# Runs one search as a Slurm job array, waits for it, and merges the reports.
# Usage: slurm.sh SHARDS REPORT_DIR [clang-repair options...]
# Run it in the project, on a file system that the nodes share. A second run
# submits only the shards that left no report, or that of an error. sbatch reads
# SBATCH_PARTITION and its other variables as usual; CPUS sets the cores for each
# shard.
set -euo pipefail

if [ "${1:-}" = --task ]; then
  shards=$2 reports=$3
  shift 3
  exec clang-repair "$@" --exit-zero -j "${SLURM_CPUS_PER_TASK:-1}" \
    --shard="$SLURM_ARRAY_TASK_ID/$shards" \
    --report="$reports/shard-$SLURM_ARRAY_TASK_ID.json"
fi

shards=${1:?usage: slurm.sh SHARDS REPORT_DIR [clang-repair options...]}
reports=${2:?name a folder for the reports}
shift 2
mkdir -p "$reports"

lost=()
for shard in $(seq "$shards"); do
  report=$reports/shard-$shard.json
  if [ ! -s "$report" ] || grep -q '^  "status": "error"' "$report"; then
    lost+=("$shard")
  fi
done
if [ ${#lost[@]} -gt 0 ]; then
  # merge names a shard that fails.
  sbatch --wait --job-name=clang-repair --array="$(IFS=, && echo "${lost[*]}")" \
    --cpus-per-task="${CPUS:-1}" --output="$reports/shard-%a.log" \
    "$0" --task "$shards" "$reports" "$@" || true
fi
clang-repair merge "$reports"/shard-*.json --report="$reports/merged.json"
