from resources.tasks import files, review, statistics, trash

__all__ = ["files", "review", "statistics", "trash"]
