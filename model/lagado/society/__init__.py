"""The society as a Mesa model, with agents whose methods you can read and override."""

from lagado.society.inquirer import Inquirer, MisleadingSpeaker, RandomSpeaker, TruthfulSpeaker
from lagado.society.model import Society

__all__ = ["Inquirer", "MisleadingSpeaker", "RandomSpeaker", "Society", "TruthfulSpeaker"]
