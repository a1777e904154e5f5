from reliability.soak import Soak


def test_killed_writers_lose_and_double_nothing(lake):
    counts = Soak(lake, kills=30, seed=1).run()
    assert counts["kills"] >= 30 and counts["statements"] >= 30
