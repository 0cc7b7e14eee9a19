"""Beyond the paper: damp the directions in which a sentence differs most from its translation.

Translation leaves traces of the language in a vector, since the decoder does not mind them. A search by
cosine does. They lie in a few directions, which some thousands of training pairs are enough to find.
"""

from collections.abc import Sequence

import torch

from lib.engine.device import device_of
from lib.laser.encoder import CentredBiLSTM, LaserEncoder


def whitened(
    encoder: LaserEncoder, sentences: Sequence[str], translations: Sequence[str], directions: int = 32
) -> LaserEncoder:
    """A centred copy, in which translations differ no more along the top `directions` than along the next."""
    origin = torch.zeros(encoder.dimension, device=device_of(encoder))
    as_trained = LaserEncoder(CentredBiLSTM.of(encoder.backbone, origin), encoder.reader)
    x, y = (torch.from_numpy(as_trained.encode(texts)).double() for texts in (sentences, translations))
    _, spreads, axes = torch.linalg.svd(x - y, full_matrices=False)  # the widest first
    count = min(directions, len(spreads) - 1)
    kept = spreads[count] / spreads[:count].clamp(min=1e-12)  # of each direction's length
    damped = (1 - kept).clamp(min=0).sqrt()[:, None] * axes[:count]
    mean = torch.cat([x, y]).mean(dim=0)
    network = CentredBiLSTM.of(encoder.backbone, mean.to(origin), damped.to(origin))
    return LaserEncoder(network, encoder.reader).eval()
