sources += files('c_source.c', 'c_text.c', 'export.c', 'graph.c', 'lower.c', 'onnx.c', 'onnx_nodes.c', 'protobuf.c')
sources += files('fann.c', 'import.c')
