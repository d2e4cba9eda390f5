"""Mate in two: the trace refutes each wrong move, then shows a mate after every defence."""

from random import Random

import chess
from cozy_chess import Move, get_king_moves

from zebra_cot.builders import Explanation, State, Style, register_task
from zebra_cot.builders.games.chess.base import MoveTask, move_state, unpack
from zebra_cot.builders.games.chess.checkmate import describe_flights, how_it_answers
from zebra_cot.builders.games.chess.commentary import effect
from zebra_cot.builders.games.chess.lines import tempting
from zebra_cot.builders.games.chess.notation import line_san, plain_san, played
from zebra_cot.builders.games.chess.picture import arrow
from zebra_cot.builders.games.chess.playouts import move_scores
from zebra_cot.builders.games.chess.search import (
    Position,
    after,
    can_mate,
    captures,
    checks,
    forces_mate,
    gain,
    mating_moves,
    position_of,
    taken,
    to_board,
)
from zebra_cot.builders.games.chess.story import HOW_TO_ANSWER, Story
from zebra_cot.builders.wording import capital, listed, pick

DISTRACTORS = {"easy": 1, "medium": 2, "hard": 3}
MAX_DRAWN = 3
MAX_NAMED = 4


@register_task
class MateIn2(MoveTask):
    """Find the first move of a forced mate in two, where there is no mate in one."""

    name = "mate_in_2"

    def is_promising(self, position: Position) -> bool:
        return len(checks(position)) >= 3

    def pose(self, position: Position, difficulty: str, rng: Random) -> State | None:
        # Searching all quiet moves is slow, so do it only when the king is confined.
        first = checks(position)
        if difficulty == "hard" and len(first) > 1 and _is_cornered(position):
            first = position.generate_moves()
        key = next((move for move in first if self.solves(position, move)), None)
        if key is None or difficulty_of(position, key) != difficulty or can_mate(position, 1):
            return None
        if len(mating_moves(position, 2)) > 1:
            return None
        state = self.state_for(position, key)
        return state if len(state["rivals"]) == DISTRACTORS[difficulty] else None

    def state_for(self, position: Position, key: Move) -> State:
        """Distractors check or threaten mate. Checks come first if `key` is one, and else last."""
        tries = [move for move in position.generate_moves() if _is_forcing(position, move)]
        tries = list(dict.fromkeys([*tempting(position, tries), *tries]))
        is_check = bool(after(position, key).checkers())
        tries.sort(key=lambda move: bool(after(position, move).checkers()) != is_check)
        distractors = [move for move in tries if not self.solves(position, move)]
        return move_state(position, key, distractors[: DISTRACTORS[difficulty_of(position, key)]])

    def solves(self, position: Position, move: Move) -> bool:
        return forces_mate(position, move, 2)

    def explain(self, state: State, rng: Random, style: Style) -> Explanation:
        board, key, candidates = unpack(state, rng)
        story = Story(board, rng, style)
        names = listed(plain_san(board, move) for move in candidates)
        story.say_one(describe_flights(board, not board.turn))
        story.say_one(
            f"There is no mate at once, so I look at forcing moves: {names}.",
            f"No check mates yet. The first move must leave no defence, and I consider {names}.",
            f"I need a move that allows mate after every reply, and mark {names}.",
        )
        for move in story.distractors_before(candidates, key):
            _refute(story, move)
        _prove(story, key)
        question = pick(
            rng,
            "Which move forces checkmate in two moves?",
            f"{story.us} mates in two against any defence. What is the first move?",
            "Find the first move of a forced mate in two.",
        )
        return story.finish(f"{question} {HOW_TO_ANSWER}")


def difficulty_of(position: Position, key: Move) -> str:
    """Easy: a check with one reply. Medium: with several. Hard: a quiet move, or a sacrifice."""
    child = after(position, key)
    is_sacrifice = any(
        reply.to_square == key.to_square and points > taken(position, key)
        for points, reply in captures(child)
    )
    if is_sacrifice or not child.checkers():
        return "hard"
    return "easy" if len(child.generate_moves()) == 1 else "medium"


def _is_cornered(position: Position) -> bool:
    """Whether the enemy king has no move, and attacks rule out two or more of its squares."""
    king, after_null = position.king(~position.side_to_move()), position.null_move()
    if after_null is None or after_null.generate_moves_for(king.bitboard()):
        return False
    return len(get_king_moves(king) & ~after_null.colors(after_null.side_to_move())) >= 2


def _is_forcing(position: Position, move: Move) -> bool:
    child = after(position, move)
    after_null = child.null_move()
    return after_null is None or (bool(child.generate_moves()) and can_mate(after_null, 1))


def _threat(tried: chess.Board) -> chess.Move | None:
    """The mate in one that would follow a null move by the defender."""
    after_null = position_of(tried).null_move()
    mates = [] if after_null is None else mating_moves(after_null, 1)
    return to_board(played(tried, chess.Move.null()), mates[0]) if mates else None


def _say_threat(story: Story, move: chess.Move, threat: chess.Move | None) -> None:
    if threat is None:
        story.say_one(f"{capital(effect(story.board, move))}.")
    else:
        name = played(story.board, move, chess.Move.null()).san(threat)
        story.say_one(f"It threatens {name} (green).", f"The threat is {name} (green).")


def _refute(story: Story, move: chess.Move) -> None:
    tried, name = played(story.board, move), story.board.san(move)
    position, threat = position_of(tried), _threat(tried)
    score = dict(move_scores(position))
    defences = [reply for reply in score if not can_mate(after(position, reply), 1)]
    best = max(defences, key=lambda reply: (gain(position, reply), score[reply]))
    reply = to_board(tried, best)
    story.draw(tried, name, [*([arrow(threat, "green")] if threat else []), arrow(reply, "red")])
    if threat:
        _say_threat(story, move, threat)
    answer = f"{tried.san(reply)} (red): {(effect if threat else how_it_answers)(tried, reply)}"
    story.say_one(f"But {story.them} has {answer}.", f"{story.them} defends with {answer}.")
    defended = played(tried, reply)
    left = [defended.san(to_board(defended, check)) for check in checks(after(position, best))]
    if not left:
        story.say_one(f"Then {story.us} has no check at all.")
    elif len(left) == 1:
        story.say_one(f"Then the only check, {left[0]}, is not mate.")
    elif len(left) <= MAX_NAMED:
        story.say_one(f"Then {story.us} can check with {listed(left, 'or')}, but not mate.")
    else:
        story.say_one(f"Then none of {story.us}'s {len(left)} checks is mate.")
    story.say_one(f"So {name} does not mate in two.", f"{name} is out.", f"I drop {name}.")


def _prove(story: Story, key: chess.Move) -> None:
    tried, name = played(story.board, key), story.board.san(key)
    threat, groups = _threat(tried), _replies_by_mate(tried)
    replies = [reply for _, group in groups for reply in group]
    arrows = [arrow(reply, "blue") for reply in replies] if len(replies) <= MAX_NAMED else []
    story.draw(tried, name, [*arrows, *([arrow(threat, "green")] if threat else [])])
    _say_threat(story, key, threat)
    if len(replies) == 1:
        story.say_one(f"{story.them} has just one legal reply.", f"{story.them}'s reply is forced.")
    else:
        story.say_one(f"{story.them} has {len(replies)} legal replies, and each needs an answer.")
    for number, (mate, group) in enumerate(groups):
        names = [tried.san(reply) for reply in group]
        if len(names) > MAX_NAMED:
            names[2:] = [f"any of {len(names) - 2} other moves"]
        story.say_one(f"After {listed(names, 'or')} comes {mate}.")
        if number < MAX_DRAWN:
            if len(group) > 1:
                story.say_one(f"I draw it after {names[0]}.")
            moves = [key, group[0], played(tried, group[0]).parse_san(mate)]
            story.draw_mate(played(story.board, *moves), line_san(story.board, moves))
    story.say_one(
        f"That covers every defence, so {name} forces mate in two.",
        f"{story.them} has nothing else, so the first move is {name}.",
    )


def _replies_by_mate(tried: chess.Board) -> list[tuple[str, list[chess.Move]]]:
    """Group the replies by the mate that answers them, by greedy set cover."""
    position = position_of(tried)
    score = dict(move_scores(position))
    mates = {}
    for reply in sorted(score, key=score.__getitem__, reverse=True):
        board = played(tried, to_board(tried, reply))
        found = mating_moves(after(position, reply), 1)
        mates[board.peek()] = [board.san(to_board(board, mate)) for mate in found]
    groups = []
    while mates:
        options = [mate for names in mates.values() for mate in names]
        commonest = max(options, key=options.count)
        groups.append((commonest, [move for move, names in mates.items() if commonest in names]))
        mates = {move: names for move, names in mates.items() if commonest not in names}
    return groups
