"""Conx, the teaching simulator from Pyro, on Netling's engine: `from netling.conx import *`."""

from netling.conx._network import Network
from netling.conx._parts import Connection, Layer, LayerError, NetworkError, Node
from netling.conx._srn import SRN

__all__ = ["SRN", "Connection", "Layer", "LayerError", "Network", "NetworkError", "Node"]
