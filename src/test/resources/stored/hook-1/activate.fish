function deactivate
# >>> gpudoctor -
if functions -q _gpudoctor_restore; _gpudoctor_restore; functions -e _gpudoctor_restore; end
# <<< gpudoctor
end
# >>> gpudoctor eyJmb3JtYXQiOjEsImVkaXRzIjpbeyJraW5kIjoic2V0IiwidmFyaWFibGUiOiJDVURBX1ZJU0lCTEVfREVWSUNFUyJ9LHsia2luZCI6InJlbW92ZSIsInZhcmlhYmxlIjoiTERfTElCUkFSWV9QQVRIIiwidmFsdWUiOiJ-L2N1ZGEvbGliNjQifV19
# Written by gpudoctor fix --apply; gpudoctor fix --undo takes it out.
if set -q CUDA_VISIBLE_DEVICES; set -gx _GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES $CUDA_VISIBLE_DEVICES; end
if set -q LD_LIBRARY_PATH; set -gx _GPUDOCTOR_OLD_LD_LIBRARY_PATH $LD_LIBRARY_PATH; end
set -e CUDA_VISIBLE_DEVICES
set -gx _GPUDOCTOR_ENTRY '~/cuda/lib64'
set -l kept
for one in (string split : -- $LD_LIBRARY_PATH)
  test "$one" = "$_GPUDOCTOR_ENTRY" -o "$one" = "$_GPUDOCTOR_ENTRY/"; or set -a kept $one
end
if set -q kept[1]; set -gx LD_LIBRARY_PATH (string join : -- $kept); else; set -e LD_LIBRARY_PATH; end
set -e _GPUDOCTOR_ENTRY
function _gpudoctor_restore
if set -q _GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES; set -gx CUDA_VISIBLE_DEVICES $_GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES; set -e _GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES; else; set -e CUDA_VISIBLE_DEVICES; end
if set -q _GPUDOCTOR_OLD_LD_LIBRARY_PATH; set -gx LD_LIBRARY_PATH $_GPUDOCTOR_OLD_LD_LIBRARY_PATH; set -e _GPUDOCTOR_OLD_LD_LIBRARY_PATH; else; set -e LD_LIBRARY_PATH; end
end
# <<< gpudoctor
