"""numba's compiler without the work that our own kernels, which never allocate, do not need.

A kernel that others call stays LLVM code to link. Only entry points are optimised and assembled.
"""

from copy import copy
from functools import cache
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from ballhound_core.compiler.lowering import Lowering

NEEDLESS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.InlineInlinables,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,  # of array expressions
    typed_passes.IRLegalization,  # which places the ends of reference counts
)


class _Code(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """A quick tidying, once, leaves a fraction to be copied into each caller."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_dead_code_elimination_pass()
        passes.run(module, self._codegen._pass_builder())


class _ForLinking(_Code):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        for function in self.get_defined_functions():
            if function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._shared_module, self._finalized = self._final_module, True


class _ForRunning(_Code):
    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_unrolling = False  # it takes a tenth of the compile, and gains nothing
        options.loop_vectorization, options.slp_vectorization = True, False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)

    def _get_module_for_linking(self) -> Any:
        """Nothing links it, and loading it again takes only its functions' names."""
        names = (function.name for function in self.get_defined_functions())
        return llvm.parse_assembly("".join(f'define void @"{n}"() {{ret void}}' for n in names))


@cache
def _remembering(context: Any) -> Any:
    """The typing context, but it searches only once for what a built-in makes of some numbers."""
    resolve = context.resolve_function_type
    known = cache(lambda *call: resolve(*call, {}))

    def recall(function: Any, args: Any, keywords: Any) -> Any:
        numbers = all(isinstance(kind, types.Number | types.Boolean) for kind in args)
        if keywords or not numbers or isinstance(function, types.Dispatcher):
            return resolve(function, args, keywords)
        return known(function, (*args,))

    (remembering := copy(context)).resolve_function_type = recall
    return remembering


class LeanCompiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        state, (pipeline,) = self.state, super().define_pipelines()
        state.typingctx = _remembering(state.typingctx)
        kind = _ForLinking if state.flags.no_compile else _ForRunning
        state.library = kind(state.targetctx.codegen(), state.func_id.func_name)
        state.library.enable_object_caching()
        pipeline.passes = [
            (Lowering if step is typed_passes.NativeLowering else step, about)
            for step, about in pipeline.passes
            if step not in NEEDLESS
        ]
        return [pipeline]


class CalleeCompiler(LeanCompiler):
    def define_pipelines(self) -> list[Any]:
        self.state.flags.no_compile = True
        return super().define_pipelines()


def reduce_callee(compiled: Any) -> tuple:
    compiled.fndesc.typemap = compiled.fndesc.calltypes = None
    code = compiled.library._get_module_for_linking().as_bitcode()
    return code, compiled.fndesc, compiled.signature


def rebuild_callee(context: Any, code: bytes, description: Any, signature: Any) -> Any:
    """Stands in for numba's `CompileResult`."""
    library = _ForLinking(context.codegen(), description.qualname)
    library._shared_module, library._finalized = llvm.parse_bitcode(code), True
    compiled = SimpleNamespace(
        library=library, fndesc=description, signature=signature, objectmode=False
    )
    compiled.entry_point = library  # any key will do
    context.insert_user_function(library, description, [library])
    return compiled
