; Installs for one user, with no administrator. downloads.py defines VERSION, BUNDLE, ICON and OUTPUT.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "Counterlens"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Counterlens"

!include MUI2.nsh
!include LogicLib.nsh
!include WinVer.nsh
!include x64.nsh
!define WINDOW "$INSTDIR\counterlens-window.exe"
!define CLASSES "Software\Classes"
!define KIND "Counterlens.Project"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Counterlens"
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; The oldest Windows that Qt runs on, as in systems.py. Windows 10 on Arm cannot run x64 programs.
Function .onInit
  ${If} ${IsNativeAMD64}
  ${AndIf} ${AtLeastBuild} 17763
    Return
  ${EndIf}
  ${IfNot} ${AtLeastBuild} 22000
    MessageBox MB_ICONSTOP "Counterlens needs Windows 11, or Windows 10 (version 1809 or later) for x64." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

; Only the program's own files, by name: whatever a user has put beside them stays.
!macro RemoveProgram
  ${Do}
    ClearErrors
    Delete "${WINDOW}"
    Delete "$INSTDIR\counterlens.exe"
    ${IfNot} ${Errors}
      ${Break}
    ${EndIf}
    ${IfCmd} MessageBox MB_RETRYCANCEL "Close Counterlens, then try again." /SD IDCANCEL IDCANCEL ${||} Abort ${|}
  ${Loop}
  Delete "$INSTDIR\LICENCES.txt"
  RMDir /r "$INSTDIR\_internal"
!macroend

!macro AnnounceAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Counterlens.lnk" "${WINDOW}"

  WriteRegStr HKCU "${CLASSES}\.counterlens" "" "${KIND}"
  WriteRegStr HKCU "${CLASSES}\${KIND}" "" "Counterlens project"
  WriteRegStr HKCU "${CLASSES}\${KIND}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceAssociations

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Counterlens"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "${WINDOW},0"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" "NoModify" 1
  WriteRegDWORD HKCU "${LISTING}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Counterlens.lnk"
  DeleteRegKey HKCU "${CLASSES}\.counterlens"
  DeleteRegKey HKCU "${CLASSES}\${KIND}"
  DeleteRegKey HKCU "${LISTING}"
  !insertmacro AnnounceAssociations
SectionEnd
