function global:deactivate () {
# >>> gpudoctor -
if (Test-Path function:_gpudoctor_restore) { _gpudoctor_restore; Remove-Item function:_gpudoctor_restore }
# <<< gpudoctor
}
# >>> gpudoctor eyJmb3JtYXQiOjEsImVkaXRzIjpbeyJraW5kIjoic2V0IiwidmFyaWFibGUiOiJDVURBX1ZJU0lCTEVfREVWSUNFUyJ9LHsia2luZCI6InJlbW92ZSIsInZhcmlhYmxlIjoiTERfTElCUkFSWV9QQVRIIiwidmFsdWUiOiJ-L2N1ZGEvbGliNjQifV19
# Written by gpudoctor fix --apply; gpudoctor fix --undo takes it out.
$env:_GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES = $env:CUDA_VISIBLE_DEVICES
$env:_GPUDOCTOR_OLD_LD_LIBRARY_PATH = $env:LD_LIBRARY_PATH
$env:CUDA_VISIBLE_DEVICES = $null
$env:_GPUDOCTOR_ENTRY = '~/cuda/lib64'
$env:LD_LIBRARY_PATH = ("$env:LD_LIBRARY_PATH".Split([IO.Path]::PathSeparator) | Where-Object { $_ -and $_.TrimEnd('\', '/') -ne "$env:_GPUDOCTOR_ENTRY".TrimEnd('\', '/') }) -join [IO.Path]::PathSeparator
$env:_GPUDOCTOR_ENTRY = $null
function global:_gpudoctor_restore {
$env:CUDA_VISIBLE_DEVICES = $env:_GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES; $env:_GPUDOCTOR_OLD_CUDA_VISIBLE_DEVICES = $null
$env:LD_LIBRARY_PATH = $env:_GPUDOCTOR_OLD_LD_LIBRARY_PATH; $env:_GPUDOCTOR_OLD_LD_LIBRARY_PATH = $null
}
# <<< gpudoctor
