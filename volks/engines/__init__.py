"""The ways to produce a change. Each yields an ActionPlan."""
