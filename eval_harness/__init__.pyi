from .comparison import compare as compare
from .evaluation import evaluate as evaluate
from .evaluation import rescore as rescore
from .metric import ZebraAccuracy as ZebraAccuracy
from .running.judge import Judge as Judge

METRIC_PATH: str
