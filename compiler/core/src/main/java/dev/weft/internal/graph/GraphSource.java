package dev.weft.internal.graph;

/** What a program is compiled from: one graph, or a template that gives a graph per value of some small inputs. */
public sealed interface GraphSource permits IrGraph, GraphTemplate {}
