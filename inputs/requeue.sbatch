#!/bin/bash
# Runs a deck over as many jobs as it needs:  sbatch requeue.sbatch melt.toml
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=16
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PLACES=cores OMP_PROC_BIND=close

# The same line starts the run, goes on with it, and does nothing once it is finished.
# Keep --walltime a little under --time, since Slurm's clock starts first.
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" loup run "$1" --resume --walltime 03:55:00
status=$?

# A job that is too short for the set-up and one step stops early every time, so the count is limited.
if [ "$status" -eq 75 ] && [ "${SLURM_RESTART_COUNT:-0}" -lt 100 ]; then
  scontrol requeue "$SLURM_JOB_ID"
else
  exit "$status"
fi
