"""A tiny DDP run that goes wrong with no error: curves.py FAULT, under torchrun. Rank 1 is the odd one."""

import logging
import os
import sys
import time
from datetime import timedelta

import torch
import torch.distributed as dist

FAULT = sys.argv[1]
FAULT_STEP = 12
STEPS = 30
RANK = int(os.environ["RANK"])
IS_ODD = RANK == 1

logging.basicConfig(level=logging.INFO, format=f"%(asctime)s [rank {RANK}] %(levelname)s %(message)s")
dist.init_process_group("gloo", timeout=timedelta(seconds=60))
logging.info("starting, world_size=%d", dist.get_world_size())
torch.manual_seed(RANK)
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(16, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

for step in range(STEPS):
    began = time.time()
    if FAULT == "leaves" and IS_ODD and step == FAULT_STEP:
        break
    inputs = torch.randn(64, 16)
    targets = inputs.sum(1, keepdim=True) + torch.randn(64, 1)
    if FAULT == "nan" and IS_ODD and step == FAULT_STEP:
        inputs[0, 0] = float("nan")
    if FAULT == "straggler" and IS_ODD:
        time.sleep(0.3)
    if FAULT == "rate" and step == FAULT_STEP:
        optimizer.param_groups[0]["lr"] = 5
    loaded = time.time()
    loss = (model(inputs) - targets).square().mean()
    loss.backward()
    norm = torch.nn.utils.get_total_norm([each.grad for each in model.parameters()])
    optimizer.step()
    optimizer.zero_grad()
    logging.info(
        "step %d/%d loss=%.4f grad_norm=%.3f data_time=%.3fs step_time=%.3fs",
        step, STEPS, loss.item(), norm.item(), loaded - began, time.time() - began,
    )
    if RANK == 0 and step % 10 == 9:
        torch.save(model.state_dict(), f"step{step}.pt")
        logging.info("saved checkpoint to step%d.pt", step)

logging.info("training complete")
dist.destroy_process_group()
