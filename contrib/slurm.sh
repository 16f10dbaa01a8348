#!/bin/sh
# One campaign on many machines: each task of the array runs on the same folder, and picks up the
# others' corpus and findings. The arguments are those of `mlir-fuzz run`:
#
#   sbatch --array=1-20 --cpus-per-task=16 contrib/slurm.sh -o /shared/night
#
# Every node needs `mlir-fuzz` on PATH (or in MLIR_FUZZ) and the same build of MLIR.
#
#SBATCH --job-name=mlir-fuzz
#SBATCH --array=1-4
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=2G
#SBATCH --time=8:00:00
#SBATCH --output=mlir-fuzz-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -eu

# Ending before the allocation does leaves time to finish the failures that wait for triage.
left=$(squeue --noheader --jobs "$SLURM_JOB_ID" --Format JobID,TimeLeft |
  awk -v id="$SLURM_JOB_ID" '$1 == id && $2 ~ /^[0-9]/ {
    count = split($2, part, /[-:]/)
    split("1 60 3600 86400", unit, " ")
    for (i = 1; i <= count; i++) seconds += part[count + 1 - i] * unit[i]
    print (seconds > 600 ? seconds - 60 : int(seconds * 0.9))
  }')
for argument; do
  case $argument in --time | --time=*) left= ;; esac
done

exec "${MLIR_FUZZ:-mlir-fuzz}" run --jobs "${SLURM_CPUS_PER_TASK:-1}" ${left:+--time "${left}s"} "$@"
