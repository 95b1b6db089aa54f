"""Writes event files with the real TensorBoard: metrics.py FOLDER. The loss turns NaN at step 30."""

import sys

import numpy as np
from torch.utils.tensorboard import SummaryWriter

for style in ("simple", "float", "double"):
    with SummaryWriter(f"{sys.argv[1]}/{style}") as writer:
        for step in range(40):
            loss = 1 / (step + 1) if step < 30 else float("nan")
            writer.add_scalar("train/loss", loss, step, new_style=style != "simple", double_precision=style == "double")
            writer.add_scalar("rollout/rewards_mean", step / 64, step)
            writer.add_scalar("time/rollout", 2.5, step)
            if step == 10:
                writer.add_text("train/sample_loss", "a sampled completion", step)
                writer.add_histogram("weights/loss", np.arange(8), step, bins=2)
                writer.add_histogram("large", np.arange(8), step, bins=100_000)
