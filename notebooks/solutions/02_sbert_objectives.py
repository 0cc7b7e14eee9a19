"""Solutions to the exercises of notebook 02."""

import torch


def features(u, v):
    return torch.cat([u, v, (u - v).abs()], dim=1)


def regression_loss(u, v, scores):
    cosines = (u * v).sum(dim=1) / (u.norm(dim=1) * v.norm(dim=1))
    return (cosines - scores / 5).square().mean()


def triplet_loss(anchor, positive, negative):
    near, far = (anchor - positive).norm(dim=1), (anchor - negative).norm(dim=1)
    return (near - far + 1).clamp(min=0).mean()
