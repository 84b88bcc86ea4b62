"""One job from its inputs to its tables: describing modules, the leaderboard, the study."""
