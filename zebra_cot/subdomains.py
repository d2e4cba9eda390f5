"""The built-in configs: the paper's 18 subdomains, and one of our own."""

from dataclasses import dataclass

PUBLISHED_DATASET = "multimodal-reasoning-lab/Zebra-CoT"

# Keyed by the package under zebra_cot.builders that holds the category's tasks.
CATEGORIES = {
    "science": "Scientific Reasoning",
    "visual_2d": "2D Visual Reasoning",
    "visual_3d": "3D Visual Reasoning",
    "games": "Visual Logic & Strategic Games",
    "spatial": "Spatial Reasoning (not in the paper)",
}


@dataclass(frozen=True)
class Subdomain:
    config: str
    category: str
    title: str
    published_rows: int

    @property
    def package(self) -> str:
        """The package of its tasks, under zebra_cot.builders."""
        return self.config if self.config == self.category else f"{self.category}.{self.config}"

    @property
    def published_name(self) -> str:
        """The config's name in the authors' dataset on the Hub."""
        return f"{CATEGORIES[self.category]} - {self.title}"


SUBDOMAINS = {
    subdomain.config: subdomain
    for subdomain in (
        Subdomain("geometry", "science", "Geometry", 1_058),
        Subdomain("physics", "science", "Physics", 7_090),
        Subdomain("chemistry", "science", "Chemistry", 4_666),
        Subdomain("graph_algorithms", "science", "Graph Algorithms", 10_000),
        Subdomain("competitive_programming", "science", "Competitive Programming", 1_207),
        Subdomain("visual_search", "visual_2d", "Visual Search", 30_000),
        Subdomain("visual_jigsaw", "visual_2d", "Visual Jigsaw", 21_899),
        Subdomain("embodied_cot", "visual_3d", "Embodied CoT", 22_666),
        Subdomain("robot_planning", "visual_3d", "Robot Planning", 6_944),
        Subdomain("multi_hop_counting", "visual_3d", "Multi-Hop Objects Counting", 10_000),
        Subdomain("chess", "games", "Chess", 20_483),
        Subdomain("checkers", "games", "Checkers", 2_753),
        Subdomain("connect_four", "games", "Connect Four", 2_029),
        Subdomain("maze", "games", "Maze", 20_000),
        Subdomain("tetris", "games", "Tetris", 10_000),
        Subdomain("arc_agi", "games", "ARC-AGI", 2_000),
        Subdomain("rpm", "games", "RPM", 3_000),
        Subdomain("ciphers", "games", "Ciphers", 6_589),
    )
}

BUILT_IN = SUBDOMAINS | {"spatial": Subdomain("spatial", "spatial", "Spatial Reasoning", 0)}
