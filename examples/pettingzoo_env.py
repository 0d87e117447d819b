"""Two villagers under a random policy, rewarded for their mood."""

import townsfolk as tf
from townsfolk.adapters.pettingzoo import TownEnv

if __name__ == "__main__":
    env = TownEnv(
        tf.load("village"),
        ["Ada Finch", "Bo Finch"],
        reward=lambda agent: agent.mood.value,
        max_cycles=6,
    )
    observations, _ = env.reset(seed=1)
    while env.agents:
        actions = {
            name: env.action_space(name).sample(observations[name]["action_mask"])
            for name in env.agents
        }
        observations, rewards, *_ = env.step(actions)
        for name, action in actions.items():
            print(f"{env.sim.now:%H:%M} {name}: {env.actions[action]}, reward {rewards[name]:.2f}")
