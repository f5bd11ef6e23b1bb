/** Weft's jars are automatic modules. On the class path this file has no effect. */
module example {
    requires dev.weft;
    requires dev.weft.onnx;
    requires dev.weft.runtime.cpu;
}
