"""Cross-entropy at labelled tokens, without ever holding all their logits."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

# 12,288 of Anole's tokens have 3 GB of logits, so they are made this many at a time.
LOGITS_PER_CHUNK = 2**26


def score_tokens(head: nn.Linear, hidden: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Each target's cross-entropy, and whether it was the likeliest token."""

    def score(states: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        logits = head(states).float().to(wanted.device)
        return F.cross_entropy(logits, wanted, reduction="none"), logits.argmax(-1) == wanted

    rows = max(1, LOGITS_PER_CHUNK // head.out_features)
    if len(targets) <= rows:
        return score(hidden, targets)
    pieces = zip(hidden.split(rows), targets.split(rows), strict=True)
    scored = [checkpoint(score, *piece, use_reentrant=False) for piece in pieces]
    return torch.cat([nll for nll, _ in scored]), torch.cat([right for _, right in scored])
