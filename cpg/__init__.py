"""The central pattern generator: a command in, twelve joint targets out."""

from typing import TYPE_CHECKING

from ballhound_core.support.lazy import exports

if TYPE_CHECKING:
    from cpg.generator import Cpg as Cpg
    from cpg.settings import CpgSettings as CpgSettings

__getattr__ = exports(__name__, Cpg="generator", CpgSettings="settings")
