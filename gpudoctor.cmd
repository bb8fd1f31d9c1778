@echo off
rem Runs gpudoctor from a checkout, and first builds it where the build is missing or stale.
setlocal DisableDelayedExpansion
set "gd_home=%~dp0"
set "gd_jar=%gd_home%target\gpudoctor.jar"
set "gd_native=%gd_home%target\com\sun\jna\win32-x86-64"

rem These could stop or steer our JVM.
set JAVA_TOOL_OPTIONS=
set _JAVA_OPTIONS=
set JDK_JAVA_OPTIONS=

set gd_java=
for %%p in (java.exe) do set "gd_java=%%~$PATH:p"
if defined JAVA_HOME set "gd_jdk=%JAVA_HOME:"=%"
if exist "%gd_jdk%\bin\java.exe" set "gd_java=%gd_jdk%\bin\java.exe"
if not defined gd_java goto no_java

set gd_main=dev.gpudoctor.cli.CheckoutStart
if not exist "%gd_jar%" goto build

:run
rem With its native part at hand, JNA writes no temporary file.
if exist "%gd_native%\jnidispatch.dll" goto start
pushd "%gd_home%target"
for %%p in ("%gd_java%") do "%%~dppjar.exe" xf gpudoctor.jar com/sun/jna/win32-x86-64/jnidispatch.dll >nul 2>nul
popd

:start
"%gd_java%" "@%gd_home%src\main\resources\jvm.options" -Dgpudoctor.findingsCode=10 "-Djna.boot.library.path=%gd_native%" -cp "%gd_jar%" %gd_main% %*
rem A JVM that cannot start exits 1, so findings come as 10.
if %errorlevel% == 0 exit /b 0
if %errorlevel% == 10 exit /b 1
if %errorlevel% == 2 exit /b 2
if not %errorlevel% == 75 exit /b 3

:build
set gd_maven=
for %%p in (mvn.cmd) do set "gd_maven=%%~$PATH:p"
if not defined gd_maven goto no_maven
echo gpudoctor: building 1>&2
pushd "%gd_home%"
call "%gd_maven%" -B -q -Dquick -Dmaven.test.skip package <nul 1>&2
set gd_built=%errorlevel%
popd
if not %gd_built% == 0 goto failed
if exist "%gd_native%\jnidispatch.dll" del "%gd_native%\jnidispatch.dll"
set gd_main=dev.gpudoctor.cli.Main
goto run

:no_java
echo gpudoctor: Java 17 or later is needed: put java on Path or set JAVA_HOME 1>&2
exit /b 2

:no_maven
echo gpudoctor: Maven is needed to build from a checkout: put mvn on Path 1>&2
exit /b 2

:failed
echo gpudoctor: the build failed 1>&2
exit /b 3
