#!/bin/bash
# Real PyTorch (CPU, gloo), TensorBoard and py-spy in /opt/lab-torch, and gdb (Debian, root). Safe to run twice.
# Nothing is started, so there is nothing to stop. Delete /opt/lab-torch to remove it (1.7 GB).
# Exit status 77 means that this machine cannot host the lab; any other failure is a fault.
set -euo pipefail
LAB=/opt/lab-torch
unfit() { echo "torch-up: $*" >&2; exit 77; }
works() { [ -x $LAB/bin/py-spy ] && $LAB/bin/python -c 'import torch.distributed, tensorboard' 2>/dev/null; }

if ! command -v gdb >/dev/null; then
  [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || unfit "needs gdb, or root and Debian's packages"
  APT="apt-get -qq -o DPkg::Lock::Timeout=300"; export DEBIAN_FRONTEND=noninteractive
  $APT install -y --no-install-recommends gdb >/dev/null || { $APT update && $APT install -y --no-install-recommends gdb >/dev/null; }
fi

if ! works; then
  command -v micromamba >/dev/null || unfit "needs micromamba, to install PyTorch from conda-forge"
  mkdir -p $LAB 2>/dev/null && [ -w $LAB ] || unfit "cannot write to $LAB"
  # micromamba refuses a folder that is not an environment, such as the remains of an interrupted install.
  rm -rf $LAB
  micromamba create -q -y -p $LAB --override-channels -c conda-forge python=3.12 pytorch-cpu numpy py-spy tqdm tensorboard
  # Slurm's lab user runs this Python too.
  chmod -R go+rX $LAB
  works || { echo "torch-up: PyTorch was installed in $LAB but does not import" >&2; exit 1; }
fi
echo "PyTorch is ready after ${SECONDS}s: add $LAB/bin to PATH"
