from zebra_cot.builders.drawing.labels import Candidate, LabelPlacer
from zebra_cot.builders.drawing.plane import points_along

HERE, HALF = 256 + 256j, 15 + 6j
RIGHT_THEN_LEFT = [Candidate(HERE, 1, 20), Candidate(HERE, -1, 20)]


def placer(*lines, **options):
    return LabelPlacer([point for line in lines for point in points_along(line)], **options)


def test_a_clear_first_candidate_is_taken():
    assert placer().place(HALF, RIGHT_THEN_LEFT).centre == HERE + 35


def test_a_label_avoids_a_line_under_it_or_between_it_and_its_point():
    for x in (290, 266):
        assert placer([x, x + 512j]).place(HALF, RIGHT_THEN_LEFT).centre == HERE - 35


def test_a_label_stays_in_the_picture():
    candidates = [Candidate(500 + 99j, 1, 5), Candidate(500 + 99j, -1, 5)]
    assert placer().place(HALF, candidates).centre.real < 500


def test_with_every_candidate_taken_a_label_gets_a_leader_line():
    crowd = placer()
    first, second, third = (crowd.place(HALF, RIGHT_THEN_LEFT) for _ in range(3))
    assert [first.leader, second.leader] == [None, None]
    assert third.leader[0] == HERE
    assert abs(third.centre.imag - HERE.imag) > 2 * HALF.imag


def test_without_leaders_a_label_takes_the_clearest_candidate_and_reports_its_gap():
    walls = placer([310, 310 + 512j], [199, 199 + 512j], clearance=10)
    placed = walls.place(HALF, RIGHT_THEN_LEFT, leader=False)
    assert (placed.centre, placed.clearance, placed.leader) == (HERE - 35, 7, None)
