from streamer.kafka.publish.schedule import Schedule


def drain(schedule):
    taken = []
    while not schedule.idle:
        taken += iter(schedule.next_routine, None)
        schedule.delivered()
    return taken


def test_the_scan_repeats_until_a_whole_pass_sees_no_change():
    schedule = Schedule(lambda: "abc")
    assert schedule.idle
    schedule.changed()
    assert schedule.next_routine() == "a"
    schedule.changed()
    assert drain(schedule) == list("bcabc")
    assert schedule.age() == 0


def test_a_pass_counts_only_once_its_lists_are_delivered():
    schedule = Schedule(lambda: "a")
    schedule.changed()
    assert list(iter(schedule.next_routine, None)) == ["a"]
    assert schedule.age() > 0
    schedule.delivered()
    assert schedule.idle


def test_authors_are_taken_once_each_in_order_and_neighbours_share_turns_with_the_scan():
    schedule = Schedule(lambda: "abc")
    schedule.prioritize("xyx")
    schedule.add_neighbors("mn")
    schedule.changed()
    assert list(iter(schedule.next_urgent, None)) == ["x", "y"]
    assert drain(schedule) == list("manbc")
