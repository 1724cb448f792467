"""What the team knows and computes: plain synchronous code, with no Ray and no Redis."""
